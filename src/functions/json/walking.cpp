// The rows of json_each and json_tree, as a list of structs for each document.

#include <algorithm>

#include "base/error.h"
#include "functions/families.h"
#include "functions/function_table.h"
#include "functions/json/path.h"
#include "functions/json/writing.h"
#include "functions/nested/list_rows.h"

namespace thresher {

namespace {

LogicalType walked_type() {
  using enum TypeId;
  return LogicalType::list(LogicalType::structure({{"key", Varchar},
                                                   {"value", Json},
                                                   {"type", Varchar},
                                                   {"atom", Json},
                                                   {"id", UBigInt},
                                                   {"parent", UBigInt},
                                                   {"fullkey", Varchar},
                                                   {"path", Varchar}}));
}

/// Collects a row for each value that it is shown. A value's id is its place among the document's values and
/// keys.
class JsonWalk {
 public:
  static constexpr uint64_t kNoParent = UINT64_MAX;

  size_t size() const { return ids_.size(); }

  void add(Json value, uint64_t id, uint64_t parent, std::optional<Text> key, const std::string& full_path,
           const std::string& path) {
    key ? add_text(keys_, *key) : keys_.add_null();
    values_.add([&](TextBuffer& out) { append_json(value, out); });
    add_text(types_, type_name_of(value));
    const bool is_atom = !value.is_array() && !value.is_object() && !value.is_null();
    is_atom ? atoms_.add([&](TextBuffer& out) { append_json(value, out); }) : atoms_.add_null();
    ids_.push_back(id);
    parents_.push_back(parent);
    add_text(full_paths_, full_path);
    add_text(paths_, path);
  }

  void add_children(Json document, Json parent, const std::string& path, bool is_deep) {
    size_t index = 0;
    for (const auto& [name, value] : JsonEntries(parent)) {
      const std::string key = parent.is_array() ? std::to_string(index++) : std::string(name);
      const std::string full_path = parent.is_array() ? path + "[" + key + "]" : path + "." + path_key(key);
      add(value, value.place_in(document), is_deep ? parent.place_in(document) : kNoParent, key, full_path,
          path);
      if (is_deep) add_children(document, value, full_path, true);
    }
  }

  Vector finish(const LogicalType& type) {
    Vector ids;
    Vector parents;
    ids.borrow(TypeId::UBigInt, ids_.data(), size(), ids_.buffer());
    parents.borrow(TypeId::UBigInt, parents_.data(), size(), parents_.buffer());
    for (size_t row = 0; row < size(); ++row) {
      if (parents_[row] == kNoParent) parents.set_null(row);
    }
    Vector structs(type);
    make_structs({keys_.finish(), values_.finish(), types_.finish(), atoms_.finish(), ids, parents,
                  full_paths_.finish(), paths_.finish()},
                 size(), structs);
    return structs;
  }

 private:
  static void add_text(TextColumn& column, Text text) {
    column.add([&](TextBuffer& out) { out += text; });
  }

  static std::string path_key(const std::string& key) {
    const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    if (!key.empty() && std::isalpha(static_cast<unsigned char>(key[0])) != 0 &&
        std::ranges::all_of(key, is_plain))
      return key;
    std::string quoted = "\"";
    for (const char c : key) quoted.append(c == '"' || c == '\\' ? "\\" : "").push_back(c);
    return quoted + '"';
  }

  TextColumn keys_{TypeId::Varchar}, values_{TypeId::Json}, types_{TypeId::Varchar}, atoms_{TypeId::Json};
  Array<uint64_t> ids_, parents_;
  TextColumn full_paths_{TypeId::Varchar}, paths_{TypeId::Varchar};
};

Overload walking(bool is_deep) {
  return [is_deep](ScalarFunction& call) {
    if (!match_parameters(call, {TypeId::Varchar, TypeId::Varchar})) return false;
    call.result_type = walked_type();
    call.can_fail = true;
    compile_argument(call, 1, [is_deep](Text text) -> ScalarKernel {
      const JsonPath path(text);
      if (path.has_wildcard() || !text.starts_with('$'))
        fail(ErrorKind::InvalidInput, "The path '{}' must start with $, and lead to one value", text);
      return [is_deep, path, root = std::string(text)](std::span<const Vector> arguments, size_t count,
                                                       Vector& result) {
        auto* lists = result.reset<NestedEntry>(result.type(), count);
        JsonReader reader;
        JsonWalk walk;
        for (size_t row = 0; row < count; ++row) {
          const size_t first = walk.size();
          const Json document = reader.read(arguments[0].at<StringView>(row).text());
          if (const std::optional<Json> start = path.find_one(document)) {
            if (is_deep || (!start->is_array() && !start->is_object()))
              walk.add(*start, start->place_in(document), JsonWalk::kNoParent, std::nullopt, root, root);
            walk.add_children(document, *start, root, is_deep);
          }
          check_item_count(walk.size());
          lists[row] = {static_cast<uint32_t>(first), {static_cast<uint32_t>(walk.size() - first)}};
        }
        result.set_children({walk.finish(item_type(result.type()))});
      };
    });
    return true;
  };
}

}  // namespace

void add_json_walking_functions(FunctionTable& table) {
  table.add({"json children"}, walking(false));
  table.add({"json descendants"}, walking(true));
}

}  // namespace thresher
