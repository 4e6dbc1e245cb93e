#pragma once

#include <memory>
#include <optional>

#include "base/error.h"
#include "stores/http/message.h"
#include "stores/http/url.h"

// What each provider supplies. Everything above this, such as folders, ranges and parts, is written once. All
// are thread-safe, and raise IO errors that give only a reason.

namespace thresher {

class ObjectReader {
 public:
  virtual ~ObjectReader() = default;

  /// Sends a GET for an object, of which the caller has set the range and the receiver. With a `version`, it
  /// asks for no other. The answer's header "etag" is the version that came, in the form that listings give.
  virtual HttpResponse get(const std::string& key, const std::string& version, HttpRequest request) = 0;
  /// Raises the error for an answer that is not a success.
  [[noreturn]] virtual void raise(const HttpResponse& response) { response.raise(); }
  /// Whether a range may count from the end of an object whose size is not known.
  virtual bool has_suffix_ranges() const { return false; }
};

struct ObjectPage {
  struct Object {
    std::string key;
    uint64_t size = 0;
    std::string version;
    /// Whether the service says that it stands for a folder, although its key has no slash at the end.
    bool is_folder = false;
  };

  std::vector<Object> objects;
  /// Each ends with a slash.
  std::vector<std::string> prefixes;
  /// Asks for the next page. Empty on the last.
  std::string next;
};

struct ListRequest {
  std::string prefix;
  /// Otherwise keys that have another slash after the prefix are given as `prefixes`.
  bool is_recursive = false;
  /// A hint. Zero is as many as the service allows.
  size_t page_size = 0;
  /// The `next` of the page before.
  std::string start;
};

class ObjectLister {
 public:
  virtual ~ObjectLister() = default;
  virtual ObjectPage list(const ListRequest& request) = 0;
};

/// An object that is sent in parts. Only `complete` makes it appear.
class PartUpload {
 public:
  struct Part {
    size_t index;
    uint64_t offset;
    std::string_view bytes;
  };

  virtual ~PartUpload() = default;
  /// Whether a part may be sent only once those before it have arrived.
  virtual bool is_sequential() const { return false; }
  virtual void send(const Part& part) = 0;
  /// Call once all the other parts have arrived.
  virtual void complete(const Part& last) = 0;
  /// Frees the parts.
  virtual void abort() = 0;
};

class ObjectWriter {
 public:
  virtual ~ObjectWriter() = default;

  virtual void put(const std::string& key, std::string_view bytes) = 0;
  /// Returns false if there is such an object, which an earlier attempt of the same request may have made.
  virtual bool put_if_absent(const std::string& key, std::string_view bytes) = 0;
  /// The writer must outlive the result.
  virtual std::unique_ptr<PartUpload> start_upload(const std::string& key) = 0;
  virtual void copy(const std::string& from, const std::string& to, uint64_t size) = 0;
  /// An object that is not there counts as removed.
  virtual void remove(const std::string& key) = 0;
};

/// A bucket, a repository or a web server. What it cannot do is null.
struct ObjectService {
  /// Tells it from all others in this process, for caches.
  std::string identity;
  std::shared_ptr<ObjectReader> reader;
  std::shared_ptr<ObjectLister> lister;
  std::shared_ptr<ObjectWriter> writer;
};

/// A version with this prefix may stay the same although the bytes change, so nothing is cached by it.
inline constexpr std::string_view kWeakVersion = "W/";

/// An ETag as a version.
inline std::string without_quotes(std::string etag) {
  std::erase(etag, '"');
  return etag;
}

/// Runs `action`, and completes its IO errors to "Cannot `verb` '`path`': reason".
template <typename Action>
auto naming_path(std::string_view verb, const std::string& path, const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::IO) throw;
    fail(ErrorKind::IO, "Cannot {} '{}': {}", verb, hide_url_secrets(path), error.what());
  }
}

}  // namespace thresher
