// A document converts one level at a time: it is split into the texts of its parts, and those are cast.

#include "base/error.h"
#include "functions/cast/child_cast.h"
#include "functions/json/document.h"
#include "functions/json/writing.h"
#include "functions/nested/list_rows.h"
#include "types/tuple_type.h"

namespace thresher {

namespace {

/// What a value is held as on its way to a type.
LogicalType text_type_for(const LogicalType& type) {
  return type.is_nested() || type.id() == TypeId::Json || type.id() == TypeId::Variant ? TypeId::Json
                                                                                       : TypeId::Varchar;
}

/// Collects values as texts that a cast to `target` reads.
class Parts {
 public:
  explicit Parts(LogicalType target) : target_(target), texts_(text_type_for(target)) {}

  void add(std::optional<Json> value) {
    if (!value || value->is_null()) return texts_.add_null();
    texts_.add([&](TextBuffer& out) {
      if (value->kind() == JsonKind::Boolean && target_.is_numeric()) {
        out += value->text() == "true" ? '1' : '0';
      } else if (const auto number = target_.id() == TypeId::Boolean ? number_of(*value) : std::nullopt) {
        out += *number != 0 ? '1' : '0';
      } else if (text_type_for(target_).id() == TypeId::Json) {
        append_json(*value, out);
      } else {
        append_unquoted(*value, out);
      }
    });
  }
  Vector finish() { return texts_.finish(); }

 private:
  LogicalType target_;
  TextColumn texts_;
};

/// Calls `split(row, document)`, which returns false if the shape is wrong. Such rows, and those that are
/// JSON's null, become NULL.
void split_documents(const Vector& texts, size_t count, const LogicalType& to, CastFailure failure,
                     Vector& result, const std::function<bool(size_t, std::optional<Json>)>& split) {
  JsonReader reader;
  for (size_t row = 0; row < count; ++row) {
    const Text text = texts.at<StringView>(row).text();
    std::optional<Json> document = failure.gives_null ? reader.try_read(text) : reader.read(text);
    if (document && document->is_null()) document.reset();
    const bool fits = split(row, document);
    if (document && !fits && !failure.gives_null)
      fail(ErrorKind::Conversion, "Could not convert JSON {} to {}", text, to.to_string());
    if (!document || !fits) result.set_null(row);
  }
}

Cast split_scalars(const LogicalType& to, CastFailure failure) {
  return {[=](std::span<const Vector> arguments, size_t count, Vector& result) {
            Parts parts(to);
            JsonReader reader;
            for (size_t row = 0; row < count; ++row) {
              const Text text = arguments[0].at<StringView>(row).text();
              parts.add(failure.gives_null ? reader.try_read(text) : reader.read(text));
            }
            result = parts.finish();
          },
          true};
}

Cast split_lists(const LogicalType& to, CastFailure failure) {
  return {[=](std::span<const Vector> arguments, size_t count, Vector& result) {
            ListWriter lists(result, count);
            Parts items(item_type(to));
            split_documents(arguments[0], count, to, failure, result,
                            [&](size_t row, std::optional<Json> document) {
                              if (!document || !document->is_array()) return false;
                              for (const JsonEntry item : JsonEntries(*document)) {
                                lists.add(row, 0);
                                items.add(item.value);
                              }
                              return true;
                            });
            lists.set_items(items.finish());
          },
          true};
}

Cast split_maps(const LogicalType& to, CastFailure failure) {
  return {[=](std::span<const Vector> arguments, size_t count, Vector& result) {
            ListWriter maps(result, count);
            TextColumn keys(TypeId::Varchar);
            Parts values(item_type(to).children()[1].type);
            split_documents(arguments[0], count, to, failure, result,
                            [&](size_t row, std::optional<Json> document) {
                              if (!document || !document->is_object()) return false;
                              for (const JsonEntry member : JsonEntries(*document)) {
                                maps.add(row, 0);
                                keys.add([&](TextBuffer& out) { out += member.key; });
                                values.add(member.value);
                              }
                              return true;
                            });
            Vector entries(item_type(result.type()));
            make_structs({keys.finish(), values.finish()}, maps.item_count(), entries);
            maps.set_items(std::move(entries));
            check_map_keys(result, count, failure.gives_null);
          },
          true};
}

/// CAST wants exactly the struct's keys; TRY_CAST takes those that are there.
Cast split_structs(const LogicalType& to, CastFailure failure) {
  return {[=](std::span<const Vector> arguments, size_t count, Vector& result) {
            const std::span<const Field> fields = to.children();
            std::vector<Parts> parts;
            for (const Field& field : fields) parts.emplace_back(field.type);
            make_structs({}, count, result);
            split_documents(arguments[0], count, to, failure, result,
                            [&](size_t /*row*/, std::optional<Json> document) {
                              const bool is_object = document && document->is_object();
                              bool is_exact = is_object && document->size() == fields.size();
                              for (size_t i = 0; i < fields.size(); ++i) {
                                const std::optional<Json> value =
                                    is_object ? find_member(*document, fields[i].name) : std::nullopt;
                                is_exact &= value.has_value();
                                parts[i].add(value);
                              }
                              return failure.gives_null || is_exact;
                            });
            std::vector<Vector> columns;
            for (Parts& part : parts) columns.push_back(part.finish());
            result.set_children(std::move(columns));
          },
          true};
}

}  // namespace

Cast bind_cast_from_json(const LogicalType& to, CastFailure failure) {
  const auto through = [&](const Cast& split, const LogicalType& texts) {
    return chain_casts(split, texts, {texts, to, failure});
  };
  if (!to.is_nested()) return through(split_scalars(to, failure), TypeId::Varchar);
  if (to.id() == TypeId::List)
    return through(split_lists(to, failure), LogicalType::list(text_type_for(item_type(to))));
  if (to.id() == TypeId::Map)
    return through(split_maps(to, failure),
                   LogicalType::map(TypeId::Varchar, text_type_for(item_type(to).children()[1].type)));
  if (to.id() == TypeId::Union || is_tuple_type(to))
    fail(ErrorKind::NotImplemented, "Not supported: a cast from JSON to {}", to.to_string());
  std::vector<Field> fields;
  for (const auto& [name, type] : to.children()) fields.push_back({name, text_type_for(type)});
  return through(split_structs(to, failure), LogicalType::structure(std::move(fields)));
}

Cast bind_cast_to_json(const LogicalType& from, CastFailure failure) {
  if (from.id() != TypeId::Varchar) return {json_writing_kernel(failure.zone)};
  return {[failure](std::span<const Vector> arguments, size_t count, Vector& result) {
            auto* views = result.reset<StringView>(result.type(), count);
            result.keep_strings_of(arguments[0]);
            JsonReader reader;
            for (size_t row = 0; row < count; ++row) {
              views[row] = arguments[0].at<StringView>(row);
              if (!reader.try_read(views[row].text())) failure(arguments[0], row, result);
            }
          },
          true};
}

}  // namespace thresher
