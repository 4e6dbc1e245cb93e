#include "stores/http/connection_pool.h"

#include <openssl/ssl.h>
#include <sys/resource.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <vector>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/parallel_for.h"
#include "stores/process.h"

namespace thresher {

/// The multi handle keeps the socket between transfers, and lets a transfer be polled.
struct PooledConnection::Handles {
  std::string key;
  std::unique_ptr<CURLM, CURLMcode (*)(CURLM*)> multi{curl_multi_init(), curl_multi_cleanup};
  std::unique_ptr<CURL, void (*)(CURL*)> easy{curl_easy_init(), curl_easy_cleanup};
};

namespace {

size_t most_connections() {
  // A connection takes three descriptors, and all of them may take a quarter of those that are allowed.
  constexpr size_t kDescriptorsForEach = 3 * 4;
  rlimit limit{1024, 1024};
  getrlimit(RLIMIT_NOFILE, &limit);
  return std::clamp<size_t>(limit.rlim_cur / kDescriptorsForEach, 2, 8 * io_concurrency());
}

struct ConnectionPool {
  ConnectionPool() {
    // OpenSSL would otherwise free its tables at exit, under any thread that is still in a transfer.
    OPENSSL_init_ssl(OPENSSL_INIT_NO_ATEXIT, nullptr);
    curl_global_init(CURL_GLOBAL_DEFAULT);
    idle.reserve(capacity);
  }

  const size_t capacity = most_connections();
  std::mutex mutex;
  std::condition_variable returned;
  size_t lent = 0;
  /// The one that was used last is at the end.
  std::vector<std::unique_ptr<PooledConnection::Handles>> idle;
};

}  // namespace

PooledConnection::PooledConnection(std::string key) {
  auto& pool = per_process<ConnectionPool>();
  std::unique_lock lock(pool.mutex);
  while (!pool.returned.wait_for(lock, kCheckInterval, [&] { return pool.lent < pool.capacity; })) {
    lock.unlock();
    check_interrupt();
    lock.lock();
  }
  const auto same =
      std::find_if(pool.idle.rbegin(), pool.idle.rend(), [&](const auto& each) { return each->key == key; });
  if (same != pool.idle.rend()) {
    handles_ = std::move(*same);
    pool.idle.erase(std::next(same).base());
  } else {
    if (pool.lent + pool.idle.size() == pool.capacity) pool.idle.erase(pool.idle.begin());
    handles_ = std::make_unique<Handles>(std::move(key));
    if (!handles_->multi || !handles_->easy) fail(ErrorKind::IO, "libcurl cannot start a connection");
  }
  ++pool.lent;
}

PooledConnection::~PooledConnection() {
  // This closes the socket if the transfer has not ended.
  curl_multi_remove_handle(handles_->multi.get(), handle());
  curl_easy_reset(handle());
  // A failure leaves no socket worth keeping, and one to resolve a name leaves a handle that refuses options.
  if (!has_succeeded_) handles_.reset();
  auto& pool = per_process<ConnectionPool>();
  const std::lock_guard lock(pool.mutex);
  if (handles_) pool.idle.push_back(std::move(handles_));
  --pool.lent;
  pool.returned.notify_one();
}

CURL* PooledConnection::handle() const { return handles_->easy.get(); }

CURLcode PooledConnection::perform() {
  CURLM* multi = handles_->multi.get();
  CURLMcode problem = curl_multi_add_handle(multi, handle());
  for (int running = 1; problem == CURLM_OK;) {
    check_interrupt();
    problem = curl_multi_perform(multi, &running);
    if (int queued = 0; const CURLMsg* done = curl_multi_info_read(multi, &queued)) {
      has_succeeded_ = done->data.result == CURLE_OK;
      return done->data.result;
    }
    if (problem == CURLM_OK) problem = curl_multi_poll(multi, nullptr, 0, kCheckInterval.count(), nullptr);
  }
  fail(ErrorKind::IO, "libcurl failed: {}", curl_multi_strerror(problem));
}

}  // namespace thresher
