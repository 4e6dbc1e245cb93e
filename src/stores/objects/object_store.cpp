#include "stores/objects/object_store.h"

#include <algorithm>
#include <mutex>
#include <set>

#include "base/parallel_for.h"
#include "stores/objects/remote_file.h"
#include "stores/objects/remote_output.h"

namespace thresher {

namespace {

bool is_folder_marker(const ObjectPage::Object& object) {
  return object.is_folder || object.key.ends_with('/');
}

class ObjectStore final : public Store {
 public:
  ObjectStore(std::string root, ObjectService service)
      : root_(std::move(root)), service_(std::move(service)) {}

  bool is_remote() const override { return true; }

  FileEntry look_up(const std::string& path) override {
    return naming_path("open", path, [&] {
      if (service_.lister) return find_file_or_folder(path);
      const FileEntry entry = find_file(path);
      if (entry.kind == FileEntry::Kind::Missing && UrlParts(path).path.find('*') != std::string_view::npos)
        fail(ErrorKind::NotImplemented, "Not supported: a glob over HTTP. Give a list of the URLs");
      if (entry.kind == FileEntry::Kind::Missing) fail(ErrorKind::IO, "the server answered 404");
      return entry;
    });
  }

  std::optional<FileEntry> recall(const std::string& path) override {
    return RemoteObject(service_, key_of(path)).recall(path);
  }

  std::vector<FileEntry> list(const std::string& folder, bool recursive) override {
    if (!service_.lister) return {};
    return naming_path("list", folder, [&] {
      const std::string prefix = key_of(folder + '/');
      return entries_of(list_all(prefix, recursive), prefix);
    });
  }

  InputFilePtr open(const FileEntry& file) override {
    return naming_path("open", file.path, [&] {
      if (file.kind != FileEntry::Kind::File) fail(ErrorKind::IO, "there is no such object");
      if (!file.lacks_ranges) return open_remote_file({service_, key_of(file.path)}, file);
      if (!downloaded(file.path)) {
        const FileEntry now = find_file(file.path);
        if (!now.lacks_ranges || now.size != file.size || now.version != file.version) fail_object_changed();
      }
      return downloaded(file.path);
    });
  }

  std::unique_ptr<OutputFile> create(const std::string& path) override {
    const std::shared_ptr<ObjectWriter>& target = writer();
    if (path == root_ || path.ends_with('/'))
      fail(ErrorKind::IO, "Cannot write '{}': it names a folder", path);
    return create_remote_file(target, key_of(path), path);
  }

  bool put_if_absent(const std::string& path, std::string_view bytes) override {
    if (naming_path("write", path, [&] { return writer()->put_if_absent(key_of(path), bytes); })) return true;
    const InputFilePtr found = open(look_up(path));
    return found->size() == bytes.size() && found->read_text(0, bytes.size()) == bytes;
  }

  /// A folder is only a prefix of keys, so this just refuses a service that cannot be written.
  void make_folder(const std::string& /*path*/) override { writer(); }

  void move(const std::string& from, const std::string& to) override {
    naming_path("write", to, [&] {
      writer()->copy(key_of(from), key_of(to), find_file(from).size);
      writer()->remove(key_of(from));
    });
  }

  void remove(const FileEntry& entry) override {
    naming_path("remove", entry.path, [&] {
      if (entry.kind != FileEntry::Kind::Folder) return writer()->remove(key_of(entry.path));
      std::vector<ObjectPage::Object> objects = list_all(key_of(entry.path + '/'), true).objects;
      const auto folders = std::ranges::partition(objects, [](const auto& each) { return !each.is_folder; });
      parallel_for_io(objects.size() - folders.size(), [&](size_t i) { writer()->remove(objects[i].key); });
      // A service that has real folders removes only empty ones.
      std::ranges::sort(folders, std::ranges::greater(), &ObjectPage::Object::key);
      for (const ObjectPage::Object& folder : folders) writer()->remove(folder.key);
      // Such a folder, or an empty object that stands for one, has the folder's own key.
      if (const FileEntry own = entry.path.ends_with('/') ? FileEntry() : find_file(entry.path);
          own.kind == FileEntry::Kind::File && own.size == 0)
        writer()->remove(key_of(entry.path));
    });
  }

 private:
  std::string key_of(const std::string& path) const {
    if (!path.starts_with(root_)) fail(ErrorKind::IO, "it is not within {}", root_);
    return path.substr(root_.size() + (path[root_.size()] == '/' ? 1 : 0));
  }

  const std::shared_ptr<ObjectWriter>& writer() const {
    if (!service_.writer)
      fail(ErrorKind::NotImplemented, "Not supported: writing to {}:// URLs", scheme_of(root_));
    return service_.writer;
  }

  FileEntry find_file(const std::string& path) {
    return accept(RemoteObject(service_, key_of(path)).find(path));
  }

  FileEntry accept(RemoteObject::Found found) {
    if (found.refusal) service_.reader->raise(*found.refusal);
    const std::lock_guard lock(mutex_);
    if (found.whole) downloaded_[found.entry.path] = std::move(found.whole);
    return found.entry;
  }

  InputFilePtr downloaded(const std::string& path) {
    const std::lock_guard lock(mutex_);
    const auto found = downloaded_.find(path);
    return found != downloaded_.end() ? found->second : nullptr;
  }

  FileEntry find_file_or_folder(const std::string& path) {
    const std::string key = key_of(path);
    if (key.empty()) return {path, FileEntry::Kind::Folder};
    // A glob matches a key that is spelled like it, so asking for that key would only cost time.
    if (key.find('*') != std::string::npos) return {path};
    if (key.ends_with('/'))
      return {path, has_keys_below(key) ? FileEntry::Kind::Folder : FileEntry::Kind::Missing};
    RemoteObject::Found found = RemoteObject(service_, key).find(path);
    try {
      // Some programs stand in for a folder with an empty object of the same name, and a policy may allow
      // only the keys below it.
      if (found.entry.size == 0 && has_keys_below(key + '/')) return {path, FileEntry::Kind::Folder};
    } catch (const Error& error) {
      // One may be allowed to read an object, and not to list.
      const bool is_missing = found.entry.kind == FileEntry::Kind::Missing && !found.refusal;
      if (error.kind() != ErrorKind::IO || is_missing) throw;
    }
    return accept(std::move(found));
  }

  /// Calls `visit` with each page until it returns false. A page may be empty although more follow.
  void for_each_page(ListRequest request, const std::function<bool(ObjectPage&)>& visit) const {
    do {
      ObjectPage page = service_.lister->list(request);
      if (!page.next.empty() && page.next == request.start)
        fail(ErrorKind::IO, "the server gives the same page again and again");
      request.start = visit(page) ? page.next : "";
    } while (!request.start.empty());
  }

  bool has_keys_below(const std::string& prefix) const {
    bool is_empty = true;
    for_each_page({.prefix = prefix, .page_size = 1}, [&](const ObjectPage& page) {
      return is_empty = page.objects.empty() && page.prefixes.empty();
    });
    return !is_empty;
  }

  ObjectPage list_all(const std::string& prefix, bool is_recursive) const {
    ObjectPage all;
    for_each_page({prefix, is_recursive}, [&](ObjectPage& page) {
      std::ranges::move(page.objects, std::back_inserter(all.objects));
      std::ranges::move(page.prefixes, std::back_inserter(all.prefixes));
      return true;
    });
    const auto is_inside = [&](const std::string& key) { return key.starts_with(prefix); };
    if (!std::ranges::all_of(all.objects, is_inside, &ObjectPage::Object::key) ||
        !std::ranges::all_of(all.prefixes, is_inside))
      fail(ErrorKind::IO, "the server lists a key that is outside the folder");
    return all;
  }

  std::vector<FileEntry> entries_of(const ObjectPage& listed, const std::string& prefix) const {
    std::set<std::string> folders;
    const auto add_folders_in = [&](const std::string& key) {
      for (size_t slash = prefix.size(); (slash = key.find('/', slash)) != std::string::npos; ++slash)
        folders.insert(key.substr(0, slash));
    };
    std::ranges::for_each(listed.prefixes, add_folders_in);
    for (const ObjectPage::Object& object : listed.objects)
      add_folders_in(object.is_folder ? object.key + '/' : object.key);

    std::vector<FileEntry> entries;
    for (const std::string& key : folders) entries.push_back({root_ + '/' + key, FileEntry::Kind::Folder});
    for (const ObjectPage::Object& object : listed.objects) {
      if (is_folder_marker(object) || (object.size == 0 && folders.contains(object.key))) continue;
      entries.push_back({root_ + '/' + object.key, FileEntry::Kind::File, object.size, object.version});
    }
    return entries;
  }

  const std::string root_;
  const ObjectService service_;
  std::mutex mutex_;
  /// By their paths.
  std::map<std::string, InputFilePtr> downloaded_;
};

}  // namespace

std::shared_ptr<Store> make_object_store(std::string root, ObjectService service) {
  return std::make_shared<ObjectStore>(std::move(root), std::move(service));
}

}  // namespace thresher
