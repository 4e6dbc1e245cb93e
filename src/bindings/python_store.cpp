#include "bindings/python_store.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <cstring>

#include "base/error.h"
#include "bindings/python_errors.h"
#include "bindings/python_gil.h"

namespace nb = nanobind;

namespace thresher::python {

namespace {

/// An object whose methods any thread may call.
class HeldObject {
 public:
  explicit HeldObject(nb::handle object) : object_(object.inc_ref().ptr(), release_on_main_thread) {}

  /// `use` converts the method's result while the GIL is held.
  template <typename Use, typename... Arguments>
  auto ask(const Use& use, const char* method, const Arguments&... arguments) const {
    const HeldGil gil;
    try {
      return use(call_python(nb::getattr(object_.get(), method), to_object(arguments)...));
    } catch (const nb::python_error& error) {
      rethrow_in_engine(error);
    }
  }
  template <typename... Arguments>
  void tell(const char* method, const Arguments&... arguments) const {
    ask([](nb::handle /*result*/) {}, method, arguments...);
  }

 private:
  static nb::object to_object(std::string_view bytes) { return nb::bytes(bytes.data(), bytes.size()); }
  static nb::object to_object(const std::string& text) { return nb::cast(text); }
  static nb::object to_object(uint64_t number) { return nb::cast(number); }

  std::shared_ptr<PyObject> object_;
};

FileEntry entry_of(nb::handle entry) {
  const auto [path, kind, size, version] =
      nb::cast<std::tuple<std::string, uint8_t, uint64_t, std::string>>(entry);
  return {path, static_cast<FileEntry::Kind>(kind), size, version};
}

class PythonInput final : public InputFile {
 public:
  PythonInput(HeldObject store, const FileEntry& entry)
      : InputFile(entry.path, entry.size), store_(std::move(store)), version_(entry.version) {}

  void read(uint64_t offset, size_t bytes, void* out) const override {
    const auto copy = [&](nb::handle result) {
      const auto given = nb::cast<nb::bytes>(result);
      if (given.size() != bytes) fail(ErrorKind::IO, "Cannot read '{}': it ends too early", path_);
      std::memcpy(out, given.data(), bytes);
    };
    if (bytes > 0) store_.ask(copy, "read", path_, version_, offset, offset + bytes);
  }

 private:
  const HeldObject store_;
  const std::string version_;
};

class PythonOutput final : public OutputFile {
 public:
  explicit PythonOutput(nb::handle upload) : upload_(upload) {}
  void write(std::string_view bytes) override { upload_.tell("write", bytes); }
  void commit() override { upload_.tell("commit"); }

 private:
  const HeldObject upload_;
};

class PythonStore final : public Store {
 public:
  explicit PythonStore(nb::handle store) : store_(store) {}

  bool is_remote() const override { return true; }
  FileEntry look_up(const std::string& path) override { return store_.ask(entry_of, "look_up", path); }
  std::vector<FileEntry> list(const std::string& folder, bool recursive) override {
    const auto entries_of = [](nb::handle listed) {
      std::vector<FileEntry> entries;
      for (const nb::handle entry : listed) entries.push_back(entry_of(entry));
      return entries;
    };
    return store_.ask(entries_of, recursive ? "list_tree" : "list_folder", folder);
  }
  InputFilePtr open(const FileEntry& file) override {
    const FileEntry entry = file.version.empty() ? look_up(file.path) : file;
    if (entry.kind != FileEntry::Kind::File)
      fail(ErrorKind::IO, "Cannot open '{}': there is no such file", file.path);
    return std::make_shared<PythonInput>(store_, entry);
  }

  std::unique_ptr<OutputFile> create(const std::string& path) override {
    return store_.ask([](nb::handle upload) { return std::make_unique<PythonOutput>(upload); }, "create",
                      path);
  }
  void make_folder(const std::string& path) override { store_.tell("make_folder", path); }
  void move(const std::string& from, const std::string& to) override { store_.tell("move", from, to); }
  void remove(const FileEntry& entry) override { store_.tell("remove", entry.path); }

 private:
  const HeldObject store_;
};

}  // namespace

std::shared_ptr<Store> python_store(nb::handle store) { return std::make_shared<PythonStore>(store); }

}  // namespace thresher::python
