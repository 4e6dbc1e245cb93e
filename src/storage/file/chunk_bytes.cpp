#include "storage/file/chunk_bytes.h"

#include "kernels/column_builder.h"
#include "kernels/sections.h"
#include "kernels/validity.h"
#include "vector/string_heap.h"

namespace thresher::file {

namespace {

struct ChunkHeader {
  uint64_t encoding;
  uint64_t row_count;
};

/// Reads sections as `SectionReader` does, but never past their leaf.
class LeafSections {
 public:
  explicit LeafSections(const Contents& leaf) : leaf_(leaf), rest_(bytes_in(leaf.text())) {}

  const Buffer& buffer() const { return leaf_.buffer; }

  template <typename T>
  std::span<const T> next() {
    const auto size = load_unaligned<uint64_t>(rest_.take(sizeof(uint64_t)).data());
    const Bytes bytes = rest_.take(size);
    rest_.take(-size % sizeof(uint64_t));
    return {reinterpret_cast<const T*>(bytes.data()), size / sizeof(T)};
  }
  template <typename T>
  const T* exactly(size_t count) {
    const std::span<const T> values = next<T>();
    expect(values.size() == count, "a section of a column has the wrong size");
    return values.data();
  }

 private:
  const Contents& leaf_;
  ByteCursor rest_;
};

void write_plain_strings(const Vector& values, SectionWriter& out) {
  const size_t count = values.entry_count();
  const auto text_at = [&](size_t row) {
    return values.is_null_entry(row) ? std::string_view() : values.values<StringView>()[row].text();
  };
  auto* sizes = out.add<uint32_t>(count);
  size_t total = 0;
  for (size_t row = 0; row < count; ++row) total += sizes[row] = text_at(row).size();
  char* bytes = out.add<char>(total);
  for (size_t row = 0; row < count; ++row) bytes = std::ranges::copy(text_at(row), bytes).out;
}

/// `values` is flat, and so are its children. Bytes that mean nothing are zeros, not what memory held.
void write_plain(const Vector& values, SectionWriter& out) {
  const LogicalType& type = values.type();
  const uint64_t count = values.entry_count();
  out.add_copy(&count, 1);
  out.add_copy(values.validity(), values.may_have_nulls() ? bitmap_words(count) : 0);
  if (type.is_string()) return write_plain_strings(values, out);
  auto* bytes = out.add<std::byte>(count * type.width());
  std::copy_n(values.values(), count * type.width(), bytes);
  for_each_null(values, count, [&](size_t row) { std::memset(bytes + row * type.width(), 0, type.width()); });
  if (type.id() == TypeId::Struct) {
    for (NestedEntry& entry : std::span(reinterpret_cast<NestedEntry*>(bytes), count)) entry.length = 0;
  }
  for (const Vector& child : values.children()) write_plain(child, out);
}

void read_plain_strings(LeafSections& sections, const LogicalType& type, size_t count, Vector& values) {
  const auto* sizes = sections.exactly<uint32_t>(count);
  ByteCursor bytes(sections.next<uint8_t>());
  auto* views = values.reset<StringView>(type, count);
  for (size_t row = 0; row < count; ++row)
    views[row] = StringView::from_padded(text_of(bytes.take(sizes[row])).data(), sizes[row]);
  values.heap().keep(sections.buffer());
}

Vector read_plain(LeafSections& sections, const LogicalType& type) {
  const uint64_t count = *sections.exactly<uint64_t>(1);
  const std::span<const uint64_t> validity = sections.next<uint64_t>();
  expect(count <= UINT32_MAX && (validity.empty() || validity.size() == bitmap_words(count)),
         "a column's validity has the wrong size");
  Vector values;
  if (type.is_string()) {
    read_plain_strings(sections, type, count, values);
  } else if (const auto* bytes = sections.exactly<std::byte>(count * type.width()); type.width() <= 8) {
    values.borrow(type, bytes, count, sections.buffer());
  } else {
    // Sections are not aligned for wider values.
    std::copy_n(bytes, count * type.width(), values.reset(type, count));
  }
  if (!validity.empty()) values.borrow_validity(validity.data(), sections.buffer());
  std::vector<Vector> children;
  for (const Field& child : type.children()) children.push_back(read_plain(sections, child.type));
  if (type.is_nested()) values.set_children(std::move(children));
  return values;
}

void write_chunk_sections(const ColumnChunk& chunk, std::vector<DictionaryPtr>& dictionaries,
                          SectionWriter& out) {
  const ChunkHeader header{static_cast<uint64_t>(chunk.encoding), chunk.row_count};
  out.add_copy(&header, 1);
  out.add_copy(chunk.zones.data(), chunk.zones.size());
  const Vector page = chunk.page->read().columns[0];
  if (chunk.encoding != ColumnEncoding::Plain) {
    out.add_copy(page.values<uint64_t>(), page.entry_count());
  } else if (chunk.type.is_nested()) {
    ColumnBuilder compact(chunk.type);
    compact.append_all(page, chunk.row_count);
    write_plain(compact.view(), out);
  } else {
    write_plain(page, out);
  }
  if (chunk.dictionary) dictionaries.push_back(chunk.dictionary);
  for (const ColumnChunk& child : chunk.children) write_chunk_sections(child, dictionaries, out);
}

ColumnChunk read_chunk_sections(LeafSections& sections, const LogicalType& type,
                                const std::function<DictionaryPtr(const LogicalType&)>& dictionary) {
  const ChunkHeader header = *sections.exactly<ChunkHeader>(1);
  expect(header.encoding <= static_cast<uint64_t>(ColumnEncoding::Nested),
         "a column has an unknown encoding");
  ColumnChunk chunk{
      .type = type, .row_count = header.row_count, .encoding = static_cast<ColumnEncoding>(header.encoding)};
  const std::span<const IntegerRange> zones = sections.next<IntegerRange>();
  chunk.zones.assign(zones.begin(), zones.end());
  Vector page;
  if (chunk.encoding == ColumnEncoding::Plain) {
    page = read_plain(sections, type);
    expect(page.entry_count() == chunk.row_count, "a column has the wrong number of values");
  } else {
    const std::span<const uint64_t> words = sections.next<uint64_t>();
    page.borrow(TypeId::UBigInt, words.data(), words.size(), sections.buffer());
  }
  chunk.page = make_column_page(std::move(page), Residence::InMemory);
  if (chunk.encoding == ColumnEncoding::StringDictionary) chunk.dictionary = dictionary(type);
  if (chunk.encoding != ColumnEncoding::Nested) return chunk;
  for (const Field& child : type.children())
    chunk.children.push_back(read_chunk_sections(sections, child.type, dictionary));
  return chunk;
}

Contents contents_of(const SectionWriter& sections) {
  return {sections.buffer(), sections.words().size_bytes()};
}

// The flags of statistics.
constexpr uint8_t kHasMin = 1;
constexpr uint8_t kHasMax = 2;
constexpr uint8_t kAscends = 4;
constexpr uint8_t kAscendsStrictly = 8;
constexpr uint8_t kIsExact = 16;

void write_bound(const Value& bound, Node& node) {
  if (bound.is_null()) return;
  if (bound.type().is_string()) return node.put_text(bound.as_string());
  node.put_text({Vector::constant(bound).values<char>(), bound.type().width()});
}

Value read_bound(NodeReader& node, const LogicalType& type) {
  const std::string_view bytes = node.text();
  if (type.is_string()) return Value::string(std::string(bytes), type);
  alignas(16) std::array<char, 16> aligned{};
  expect(type.is_fixed_width() && bytes.size() == type.width() && bytes.size() <= aligned.size(),
         "a column's bound has the wrong size");
  std::ranges::copy(bytes, aligned.begin());
  Vector bound;
  bound.borrow(type, aligned.data(), 1, {});
  return bound.value_at(0);
}

}  // namespace

Contents write_chunk(const ColumnChunk& chunk, std::vector<DictionaryPtr>& dictionaries) {
  SectionWriter sections;
  write_chunk_sections(chunk, dictionaries, sections);
  return contents_of(sections);
}

ColumnChunk read_chunk(const Contents& leaf, const LogicalType& type,
                       const std::function<DictionaryPtr(const LogicalType&)>& dictionary) {
  LeafSections sections(leaf);
  return read_chunk_sections(sections, type, dictionary);
}

Contents write_dictionary(const TableDictionary& dictionary) {
  SectionWriter sections;
  write_plain(dictionary.entries().page->read().columns[0], sections);
  return contents_of(sections);
}

DictionaryPtr read_dictionary(const Contents& leaf, const LogicalType& type) {
  LeafSections sections(leaf);
  auto dictionary = std::make_shared<TableDictionary>();
  // Rows that are not committed yet may share it, so it cannot just be dropped.
  dictionary->publish(make_column_page(read_plain(sections, type), Residence::MaySpill));
  return dictionary;
}

void write_statistics(const ColumnStatistics& statistics, Node& node) {
  node.put_number((statistics.min.is_null() ? 0 : kHasMin) | (statistics.max.is_null() ? 0 : kHasMax) |
                  (statistics.order == ValueOrder::Unknown ? 0 : kAscends) |
                  (statistics.order == ValueOrder::StrictlyAscending ? kAscendsStrictly : 0) |
                  (statistics.is_exact ? kIsExact : 0));
  if (statistics.is_exact) node.put_number(statistics.null_count.value_or(0));
  write_bound(statistics.min, node);
  write_bound(statistics.max, node);
}

ColumnStatistics read_statistics(NodeReader& node, const LogicalType& type) {
  const uint64_t flags = node.number(2 * kIsExact - 1);
  ColumnStatistics statistics{.is_exact = (flags & kIsExact) != 0};
  if (statistics.is_exact) statistics.null_count = node.number();
  if ((flags & kHasMin) != 0) statistics.min = read_bound(node, type);
  if ((flags & kHasMax) != 0) statistics.max = read_bound(node, type);
  if ((flags & kAscends) != 0)
    statistics.order =
        (flags & kAscendsStrictly) != 0 ? ValueOrder::StrictlyAscending : ValueOrder::Ascending;
  return statistics;
}

}  // namespace thresher::file
