#include "io/arrow/arrow_export.h"

#include <arrow/c/abi.h>

#include <algorithm>
#include <cerrno>

#include "io/arrow/array_builder.h"
#include "io/arrow/array_layout.h"

namespace thresher {
namespace {

/// Batches are joined up to these sizes, since a consumer pays for each one it gets.
constexpr size_t kRowsPerArray = 122'880;
constexpr size_t kStringBytesPerArray = size_t{64} << 20;

/// The children of a schema or an array. A consumer may move one out, which leaves it released.
template <typename T>
struct Children {
  std::vector<T> items;
  std::vector<T*> pointers;

  explicit Children(size_t count) : items(count) {
    for (T& item : items) pointers.push_back(&item);
  }
  Children(const Children&) = delete;
  Children& operator=(const Children&) = delete;
  ~Children() {
    for (T& item : items) {
      if (item.release != nullptr) item.release(&item);
    }
  }
};

template <typename Private, typename T>
void release(T* exported) {
  delete static_cast<Private*>(exported->private_data);
  exported->release = nullptr;
}

template <typename T>
void adopt_children(std::unique_ptr<Children<T>> children, T& parent) {
  parent.n_children = std::ssize(children->items);
  parent.children = children->pointers.data();
  parent.release = release<Children<T>>;
  parent.private_data = children.release();
}

void export_field(const Field& field, ArrowSchema& out) {
  using Texts = std::pair<std::string, std::string>;
  auto* texts = new Texts(arrow_format(field.type), field.name);
  out = {.format = texts->first.c_str(),
         .name = texts->second.c_str(),
         .flags = ARROW_FLAG_NULLABLE,
         .release = release<Texts>,
         .private_data = texts};
}

class ResultStream {
 public:
  ResultStream(std::vector<Field> fields, BatchProducer next)
      : fields_(std::move(fields)), next_(std::move(next)) {}

  void export_schema(ArrowSchema& out) {
    auto columns = std::make_unique<Children<ArrowSchema>>(fields_.size());
    for (size_t i = 0; i < fields_.size(); ++i) export_field(fields_[i], columns->items[i]);
    out = {.format = "+s", .name = ""};
    adopt_children(std::move(columns), out);
  }

  void export_next(ArrowArray& out) {
    out = {};
    std::vector<ArrayBuilder> builders;
    for (const Field& field : fields_) builders.emplace_back(field.type);
    const auto is_full = [](const ArrayBuilder& builder) {
      return builder.string_bytes() >= kStringBytesPerArray;
    };
    size_t rows = 0;
    while (!at_end_ && rows + kBatchCapacity <= kRowsPerArray && std::ranges::none_of(builders, is_full)) {
      const std::optional<Batch> batch = next_();
      at_end_ = !batch;
      if (at_end_) break;
      for (size_t i = 0; i < builders.size(); ++i) builders[i].append(batch->columns[i], batch->rows());
      rows += batch->selected_count();
    }
    if (rows == 0) return;
    auto columns = std::make_unique<Children<ArrowArray>>(builders.size());
    for (size_t i = 0; i < builders.size(); ++i) builders[i].finish(columns->items[i]);
    static const void* no_validity = nullptr;
    out = {.length = static_cast<int64_t>(rows), .n_buffers = 1, .buffers = &no_validity};
    adopt_children(std::move(columns), out);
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
  bool at_end_ = false;
  std::optional<std::string> error_;
};

}  // namespace

void export_arrow_stream(std::vector<Field> fields, BatchProducer next, ArrowArrayStream* out) {
  out->private_data = new ResultStream(std::move(fields), std::move(next));
  out->get_schema = [](ArrowArrayStream* stream, ArrowSchema* schema) {
    return ResultStream::of(stream).guarded(&ResultStream::export_schema, *schema);
  };
  out->get_next = [](ArrowArrayStream* stream, ArrowArray* array) {
    return ResultStream::of(stream).guarded(&ResultStream::export_next, *array);
  };
  out->get_last_error = [](ArrowArrayStream* stream) { return ResultStream::of(stream).error(); };
  out->release = release<ResultStream>;
}

}  // namespace thresher
