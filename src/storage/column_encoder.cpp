#include "storage/column_encoder.h"

#include "kernels/column_codec.h"
#include "kernels/dictionary_memo.h"
#include "kernels/take.h"
#include "kernels/validity.h"
#include "storage/column_decoder.h"
#include "storage/column_statistics.h"
#include "storage/encodings.h"
#include "storage/order_keys.h"

namespace thresher {

namespace {

PagePtr page_of_sections(const SectionWriter& sections, Residence residence) {
  Vector words;
  std::ranges::copy(sections.words(), words.reset<uint64_t>(TypeId::UBigInt, sections.words().size()));
  return make_column_page(std::move(words), residence);
}

/// Sets all but the encoding and the page, and returns the order keys of the entries. `values` is flat or a
/// dictionary.
Array<int64_t> describe_column(const Vector& values, size_t count, ColumnChunk& column) {
  column.type = values.type();
  column.row_count = count;
  const size_t entry_count = values.entry_count();
  column.decoded_bytes = column.encoding == ColumnEncoding::Nested
                             ? count * column.type.width()
                             : bytes_of(values.entries(0, entry_count), entry_count) / entry_count * count;
  column.statistics = compute_statistics(values, count, column.sketch);
  if (column.type.is_nested()) return {};
  Array<int64_t> keys = OrderKeys(column.type, column.statistics).of_entries(values);
  if (count > kZoneRows) column.zones = compute_zones(values, count, keys.data());
  return keys;
}

/// A flat vector of strings that still lie where those of the pieces do.
Vector borrow_strings(const LogicalType& type, std::span<const ColumnPiece> pieces, size_t row_count) {
  Vector all;
  auto* views = all.reset<StringView>(type, row_count);
  Vector scratch;
  for (size_t first = 0; const auto& [values, count] : pieces) {
    const Vector& flat = flatten(values, count, scratch);
    std::copy_n(flat.values<StringView>(), count, views + first);
    for_each_null(flat, count, [&](size_t row) {
      all.set_null(first + row);
      views[first + row] = StringView{};
    });
    first += count;
  }
  return all;
}

/// `values` is flat. Unless it `is_borrowed`, it owns its strings and children.
ColumnChunk store_flat(Vector values, EncodingChoice choice, Residence residence, bool is_borrowed = false) {
  ColumnChunk column;
  const size_t count = values.entry_count();
  const Array<int64_t> keys = describe_column(values, count, column);
  SectionWriter sections;
  if (choice != EncodingChoice::None && !column.type.is_nested()) {
    sections.add_copy(values.validity(), column.statistics.null_count == 0 ? 0 : bitmap_words(count));
    column.encoding =
        encode_values(values, {keys.data(), count}, OrderKeys(column.type, column.statistics).are_distinct(),
                      choice, sections);
  }
  if (column.encoding == ColumnEncoding::Plain && is_borrowed) {
    ColumnBuilder copy(column.type);
    copy.append_all(values, count);
    values = copy.finish();
  }
  column.page = column.encoding == ColumnEncoding::Plain ? make_column_page(std::move(values), residence)
                                                         : page_of_sections(sections, residence);
  return column;
}

void store_codes(std::span<const uint32_t> codes, EncodingChoice choice, Residence residence,
                 ColumnChunk& column) {
  SectionWriter sections;
  sections.add<uint64_t>(0);
  encode_integers(codes, choice, sections);
  column.encoding = ColumnEncoding::StringDictionary;
  column.page = page_of_sections(sections, residence);
}

/// Reading a nested value decodes all its leaves, where a plain one costs nothing for those that are not
/// used.
bool has_few_leaves(const LogicalType& type) {
  constexpr size_t kMostLeaves = 8;
  const auto leaves_of = [](const auto& self, const LogicalType& each) -> size_t {
    if (!each.is_nested()) return 1;
    if (each.id() == TypeId::Union || each.children().empty()) return kMostLeaves + 1;
    size_t leaves = 0;
    for (const Field& child : each.children()) leaves += self(self, child.type);
    return leaves;
  };
  return leaves_of(leaves_of, type) <= kMostLeaves;
}

/// Whether there are some, and not so many that encoding them would take much memory, as for embeddings.
bool has_encodable_children(const Vector& values) {
  constexpr size_t kMostRows = size_t{1} << 20;
  const size_t rows = values.children()[0].entry_count();
  return rows > 0 && rows <= kMostRows;
}

size_t count_null_codes(const Vector& entries, std::span<const uint32_t> codes) {
  size_t nulls = 0;
  for_each_null(entries, entries.entry_count(),
                [&](size_t entry) { nulls += std::ranges::count(codes, entry); });
  return nulls;
}

}  // namespace

ColumnEncoder::ColumnEncoder(const LogicalType& type, EncodingChoice choice, size_t most_dictionary_bytes,
                             Residence residence)
    : type_(type),
      choice_(choice),
      residence_(residence),
      dictionary_(type, residence, most_dictionary_bytes) {
  if (choice == EncodingChoice::None || !has_few_leaves(type)) return;
  for (const Field& child : type.children())
    children_.push_back(
        std::make_unique<ColumnEncoder>(child.type, choice, most_dictionary_bytes, residence));
}

void ColumnEncoder::close() {
  dictionary_.close();
  for (const auto& child : children_) child->close();
}

ColumnChunk ColumnEncoder::encode_nested(const Vector& values) {
  ColumnChunk column{.encoding = ColumnEncoding::Nested};
  const size_t count = values.entry_count();
  describe_column(values, count, column);
  // A `ColumnBuilder` has put the children's rows in order, and has none for a NULL.
  const Array<uint32_t> ends(count);
  const bool is_struct = type_.id() == TypeId::Struct;
  for (uint32_t row = 0, end = 0; row < count; ++row)
    ends[row] = end += values.is_null_entry(row) ? 0
                       : is_struct               ? 1
                                                 : values.values<NestedEntry>()[row].length;
  SectionWriter sections;
  sections.add_copy(values.validity(), column.statistics.null_count == 0 ? 0 : bitmap_words(count));
  encode_integers({ends.data(), count}, choice_, sections);
  column.page = page_of_sections(sections, residence_);
  for (size_t child = 0; child < children_.size(); ++child) {
    std::vector<ColumnPiece> pieces;
    append_pieces(values.children()[child], pieces);
    ColumnChunk& chunk = column.children.emplace_back(children_[child]->encode(std::move(pieces)));
    column.decoded_bytes += chunk.decoded_bytes;
    chunk.sketch = DistinctSketch();
    chunk.zones = std::vector<IntegerRange>();
  }
  return column;
}

ColumnChunk ColumnEncoder::encode(std::vector<ColumnPiece> pieces) {
  size_t row_count = 0;
  for (const ColumnPiece& piece : pieces) row_count += piece.count;
  if (std::optional<ColumnChunk> coded = encode_if_repeating(pieces, row_count)) return std::move(*coded);
  if (type_.is_string())
    return store_flat(borrow_strings(type_, pieces, row_count), choice_, residence_, true);
  ColumnBuilder values(type_);
  values.reserve(row_count);
  for (ColumnPiece& piece : pieces)
    values.append(std::exchange(piece.values, Vector()), Rows::all(piece.count));
  // A row group of a few rows is about to be merged into a larger one.
  constexpr size_t kFewestNestedRows = 256;
  if (!children_.empty() && (row_count >= kFewestNestedRows || choice_ != EncodingChoice::Smallest) &&
      has_encodable_children(values.view()))
    return encode_nested(values.finish());
  return store_flat(values.finish(), choice_, residence_);
}

std::optional<ColumnChunk> ColumnEncoder::encode_if_repeating(std::span<const ColumnPiece> pieces,
                                                              size_t row_count) {
  constexpr int kGroupsBetweenTries = 32;
  using enum EncodingChoice;
  if (!type_.is_string() || choice_ == None || choice_ == Packed || choice_ == Fsst) return std::nullopt;
  if (untried_groups_ > 0) {
    --untried_groups_;
    return std::nullopt;
  }

  // The row group's own distinct strings come first, so that only those wait for the shared dictionary.
  GroupTable distinct({type_}, false);
  DictionaryMemo<uint32_t> memo;
  const auto find_codes = [&](const Vector& strings, uint32_t* out) {
    distinct.find_or_add({&strings, 1}, Rows::all(strings.entry_count()), out);
  };
  const Array<uint32_t> codes(row_count);
  uint32_t* next = codes.data();
  Vector scratch;
  for (const auto& [values, count] : pieces) {
    // A much larger dictionary would leave mostly unused entries in ours.
    if (values.entry_count() <= row_count / 8 && memo.covers(values, count, find_codes)) {
      gather_values(memo.results(), sizeof(uint32_t), values.indices(), count, next);
    } else {
      find_codes(flatten(values, count, scratch).entries(0, count), next);
    }
    next += count;
  }
  const Vector entries = distinct.take_keys()[0];
  const size_t size = entries.entry_count();
  if (choice_ != Dictionary && 4 * size > row_count &&
      8 * size > 7 * (row_count - count_null_codes(entries, {codes.data(), row_count}))) {
    untried_groups_ = kGroupsBetweenTries;
    return std::nullopt;
  }

  Vector strings = entries;
  strings.make_dictionary(codes.data(), codes.buffer());
  ColumnChunk column;
  describe_column(strings, row_count, column);
  const Array<uint32_t> shared_codes(size);
  const auto [dictionary, has_not_paid] = dictionary_.add(entries, row_count, shared_codes.data());
  column.dictionary = dictionary;
  if (has_not_paid && choice_ != Dictionary) untried_groups_ = kGroupsBetweenTries;
  gather_values(shared_codes.data(), sizeof(uint32_t), codes.data(), row_count, codes.data());
  store_codes({codes.data(), row_count}, choice_, residence_, column);
  return column;
}

Vector copy_rows(const Vector& values, std::span<const uint32_t> rows) {
  ColumnBuilder copy(values.type());
  copy.reserve(rows.size());
  for (size_t first = 0; first < rows.size(); first += kBatchCapacity)
    copy.append(values, &rows[first], std::min(kBatchCapacity, rows.size() - first));
  return copy.finish();
}

void append_pieces(const Vector& values, std::vector<ColumnPiece>& pieces) {
  for (size_t first = 0; first < values.entry_count(); first += kBatchCapacity) {
    const size_t count = std::min(kBatchCapacity, values.entry_count() - first);
    pieces.push_back({values.entries(first, count), count});
  }
}

ColumnChunk encode_column(const Vector& values, EncodingChoice choice) {
  std::vector<ColumnPiece> pieces;
  append_pieces(values, pieces);
  return encode_column(values.type(), std::move(pieces), choice);
}

ColumnChunk encode_column(const LogicalType& type, std::vector<ColumnPiece> pieces, EncodingChoice choice) {
  ColumnEncoder encoder(type, choice);
  ColumnChunk column = encoder.encode(std::move(pieces));
  encoder.close();
  return column;
}

std::optional<ColumnChunk> encode_with_dictionary(const Vector& strings,
                                                  const std::shared_ptr<const TableDictionary>& dictionary) {
  // Hashing more entries would take longer than the rest of an UPDATE of one row.
  constexpr size_t kMostEntries = 4 * kBatchCapacity;
  const PagePtr page = dictionary->entries().page;
  const size_t size = page->row_count();
  if (size > kMostEntries) return std::nullopt;
  GroupTable table({strings.type()}, false);
  const Array<uint32_t> codes(std::max(size, strings.entry_count()));
  for (const Vector& values : {page->read().columns[0], strings}) {
    for (size_t first = 0; first < values.entry_count(); first += kBatchCapacity) {
      const Vector part = values.entries(first, std::min(kBatchCapacity, values.entry_count() - first));
      table.find_or_add({&part, 1}, Rows::all(part.entry_count()), &codes[first]);
    }
  }
  if (table.size() > size) return std::nullopt;
  ColumnChunk column{.dictionary = dictionary};
  describe_column(strings, strings.entry_count(), column);
  store_codes({codes.data(), strings.entry_count()}, EncodingChoice::Smallest, Residence::MaySpill, column);
  return column;
}

ColumnChunk encode_numbers(std::span<const uint32_t> numbers) {
  SectionWriter sections;
  sections.add<uint64_t>(0);
  encode_integers(numbers, EncodingChoice::Smallest, sections);
  return {.type = TypeId::UInteger,
          .row_count = numbers.size(),
          .decoded_bytes = numbers.size_bytes(),
          .encoding = ColumnEncoding::Packed,
          .page = page_of_sections(sections, Residence::MaySpill)};
}

ColumnChunk subset_of_column(const ColumnChunk& column, std::span<const uint32_t> rows,
                             EncodingChoice choice) {
  ColumnDecoder decoder;
  decoder.open(column);
  Vector values = decoder.read_all();
  if (!column.dictionary) {
    Vector some = copy_rows(values, rows);
    return column.type.is_nested() ? encode_column(some, choice)
                                   : store_flat(std::move(some), choice, Residence::MaySpill);
  }
  const Array<uint32_t> codes(rows.size());
  gather_values(values.indices(), sizeof(uint32_t), rows.data(), rows.size(), codes.data());
  values.make_dictionary(codes.data(), codes.buffer());
  ColumnChunk subset{.dictionary = column.dictionary};
  describe_column(values, rows.size(), subset);
  store_codes({codes.data(), codes.size()}, choice, Residence::MaySpill, subset);
  return subset;
}

}  // namespace thresher
