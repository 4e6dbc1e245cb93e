#pragma once

#include <curl/curl.h>

#include <memory>
#include <string>

namespace thresher {

/// The use of one of the process's connections, which after a success stays open for the next request to the
/// same server. There are only so many, so the constructor may wait, interruptibly.
class PooledConnection {
 public:
  /// Connections are shared among those with the same `key`.
  explicit PooledConnection(std::string key);
  ~PooledConnection();
  PooledConnection(const PooledConnection&) = delete;
  PooledConnection& operator=(const PooledConnection&) = delete;

  /// A handle with no options set.
  CURL* handle() const;
  /// Runs the transfer that the handle describes. Raises if the thread is interrupted.
  CURLcode perform();

  struct Handles;

 private:
  std::unique_ptr<Handles> handles_;
  bool has_succeeded_ = false;
};

}  // namespace thresher
