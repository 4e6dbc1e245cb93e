#include "formats/arrow/arrow_export.h"

#include "thresher/arrow_c.h"

#include <algorithm>
#include <cerrno>

#include "formats/arrow/array_builder.h"
#include "formats/arrow/array_layout.h"
#include "formats/arrow/exported.h"
#include "types/exchange_type.h"

namespace thresher {
namespace {

/// The pairs of a schema's metadata, each text after its length.
std::string extension_metadata(const LogicalType& type) {
  const ArrowForm& form = type.arrow_form();
  const std::string_view name = type.id() == TypeId::Uuid ? kUuidExtension : form.extension_name;
  std::string bytes;
  if (name.empty()) return bytes;
  const auto append_number = [&](size_t number) {
    const auto encoded = static_cast<int32_t>(number);
    bytes.append(reinterpret_cast<const char*>(&encoded), sizeof(encoded));
  };
  append_number(2);
  for (const std::string_view text :
       {kExtensionNameKey, name, kExtensionMetadataKey, std::string_view(form.extension_metadata)}) {
    append_number(text.size());
    bytes += text;
  }
  return bytes;
}

void export_field(const std::string& name, const LogicalType& type, std::span<const Field> children,
                  ArrowSchema& out) {
  struct Texts {
    std::string format;
    std::string name;
    std::string metadata;
  };
  using ExportedSchema = Exported<ArrowSchema, Texts>;
  auto exported = std::make_unique<ExportedSchema>(Texts{arrow_format(type), name, extension_metadata(type)},
                                                   children.size());
  for (size_t i = 0; i < children.size(); ++i) {
    const auto& [child_name, child_type] = children[i];
    ArrowSchema& child = exported->children[i];
    export_field(child_name, child_type, child_type.children(), child);
    if (!type.children().empty() && child_type.arrow_form().is_required) child.flags &= ~ARROW_FLAG_NULLABLE;
    if (type.id() == TypeId::Map) {
      child.flags &= ~ARROW_FLAG_NULLABLE;
      child.children[0]->flags &= ~ARROW_FLAG_NULLABLE;
    }
  }
  if (type.id() == TypeId::Enum) export_field("", TypeId::Varchar, {}, exported->dictionary);
  const Texts& texts = exported->contents;
  out = {.format = texts.format.c_str(),
         .name = texts.name.c_str(),
         .metadata = texts.metadata.empty() ? nullptr : texts.metadata.data(),
         .flags = ARROW_FLAG_NULLABLE | (type.arrow_form().has_sorted_keys ? ARROW_FLAG_MAP_KEYS_SORTED : 0) |
                  (type.id() == TypeId::Enum ? ARROW_FLAG_DICTIONARY_ORDERED : 0)};
  ExportedSchema::hand_over(std::move(exported), out);
}

bool has_enum(const Field& field) {
  return field.type.id() == TypeId::Enum || std::ranges::any_of(field.type.children(), has_enum);
}

class ResultStream {
 public:
  ResultStream(std::vector<Field> fields, BatchProducer next)
      : fields_(std::move(fields)),
        next_(std::move(next)),
        packer_(fields_),
        owes_labels_(std::ranges::any_of(fields_, has_enum)) {}

  void export_schema(ArrowSchema& out) {
    Owned<ArrowSchema> schema = export_arrow_schema(fields_);
    out = std::exchange(static_cast<ArrowSchema&>(schema), ArrowSchema{});
  }

  void export_next(ArrowArray& out) {
    while (!at_end_ && packed_.release == nullptr && !packer_.is_full()) {
      std::optional<ResultPart> rows = next_();
      at_end_ = !rows;
      if (!rows) break;
      if (const auto* batch = std::get_if<Batch>(&*rows)) {
        packer_.append(*batch);
      } else {
        packed_ = std::move(std::get<Owned<ArrowArray>>(*rows));
      }
    }
    const bool needs_empty_array = std::exchange(owes_labels_, false) && packed_.release == nullptr;
    Owned<ArrowArray> array =
        packer_.is_empty() && !needs_empty_array ? std::move(packed_) : packer_.finish();
    out = std::exchange(static_cast<ArrowArray&>(array), ArrowArray{});
  }

  static ResultStream& of(ArrowArrayStream* stream) {
    return *static_cast<ResultStream*>(stream->private_data);
  }

  /// Turns an exception into an error code, which every later call repeats.
  template <typename T>
  int guarded(void (ResultStream::*step)(T&), T& out) {
    try {
      if (!error_) (this->*step)(out);
    } catch (const std::exception& error) {
      error_ = error.what();
    }
    return error_ ? EIO : 0;
  }
  const char* error() const { return error_ ? error_->c_str() : nullptr; }

 private:
  std::vector<Field> fields_;
  BatchProducer next_;
  ArrayPacker packer_;
  /// The labels of an ENUM travel with the arrays, so even a result without rows has one.
  bool owes_labels_;
  /// Follows the rows in `packer_`.
  Owned<ArrowArray> packed_;
  bool at_end_ = false;
  std::optional<std::string> error_;
};

}  // namespace

Owned<ArrowSchema> export_arrow_schema(std::span<const Field> fields) {
  Owned<ArrowSchema> schema;
  std::vector<Field> exchanged;
  for (const auto& [name, type] : fields) exchanged.push_back({name, exchange_type(type)});
  export_field("", TypeId::Struct, exchanged, schema);
  schema.flags = 0;
  return schema;
}

void export_arrow_stream(std::vector<Field> fields, BatchProducer next, ArrowArrayStream* out) {
  out->private_data = new ResultStream(std::move(fields), std::move(next));
  out->get_schema = [](ArrowArrayStream* stream, ArrowSchema* schema) {
    return ResultStream::of(stream).guarded(&ResultStream::export_schema, *schema);
  };
  out->get_next = [](ArrowArrayStream* stream, ArrowArray* array) {
    return ResultStream::of(stream).guarded(&ResultStream::export_next, *array);
  };
  out->get_last_error = [](ArrowArrayStream* stream) { return ResultStream::of(stream).error(); };
  out->release = [](ArrowArrayStream* stream) {
    delete &ResultStream::of(stream);
    stream->release = nullptr;
  };
}

}  // namespace thresher
