#pragma once

#include <atomic>
#include <deque>
#include <future>
#include <map>
#include <mutex>

#include "stores/credentials/secret.h"
#include "stores/store.h"

namespace thresher {

/// What a database's statements may reach, and as whom.
struct StoreAccess {
  /// Whether files and the network may be used at all.
  bool is_allowed = true;
  /// In the order of their names.
  std::vector<Secret> secrets;
  /// The stores that the host program has registered, by their schemes. No other process has them.
  std::map<std::string, std::shared_ptr<Store>, std::less<>> host_stores;

  /// The one gate to files and the network: raises an error that names the path unless they may be used.
  void require_allowed(const std::string& path) const;
  void serialize(auto& archive) { archive(is_allowed, secrets); }
};

/// Raised when a statement has been planned on a version of a file that has been replaced. It
/// is no `Error`, and never reaches the user: the statement is bound again.
struct StaleVersion : std::exception {
  const char* what() const noexcept override { return "A remembered file has changed"; }
};

/// The stores that one statement uses. Thread-safe.
class Stores {
 public:
  explicit Stores(StoreAccess access) : access_(std::move(access)) {}
  ~Stores() { is_abandoned_ = true; }

  /// Raises for a URL that is not supported, and for any path if access is not allowed.
  std::shared_ptr<Store> of(const std::string& path);
  /// Looks up a path to read. A remote one is asked for once, so the whole statement sees one version of it.
  FileEntry look_up(const std::string& path);
  /// Looks up remote paths at once, so that `look_up` need not wait for each in turn. It leaves their errors
  /// for that to raise. If it `may_assume`, it does not wait for the files that this process has read before,
  /// but takes them to be unchanged. Nothing may then come of the statement until `confirm_assumptions`.
  void look_ahead(const std::vector<std::string>& paths, bool may_assume);
  /// Waits for the stores' answers, and raises `StaleVersion` if a file was not as assumed. From then on,
  /// `look_up` gives what they answered. For the thread that called `look_ahead`.
  void confirm_assumptions();
  const StoreAccess& access() const { return access_; }
  /// Adds a secret that a catalog has handed out for a table. Within its scope it comes before the
  /// database's.
  void lend(Secret secret);
  /// Whether a local file or folder has this path. False if access is not allowed.
  bool has_local(const std::string& path) const;

  /// What another process needs to do part of the statement: only the secrets that it has used.
  StoreAccess for_another_process();

 private:
  /// What a look-up gave.
  struct Answer {
    FileEntry entry;
    std::exception_ptr error;
  };
  using Answers = std::map<std::string, Answer>;

  Answers ask_all(const std::vector<std::string>& urls);
  std::optional<FileEntry> recall(const std::string& url);

  const StoreAccess access_;
  std::mutex mutex_;
  std::deque<Secret> lent_;
  /// By their roots and secrets.
  std::map<std::pair<std::string, const Secret*>, std::shared_ptr<Store>> remote_;
  Answers answers_;
  std::atomic<bool> is_abandoned_{false};
  /// The true answers for the files that are assumed. Last, so that its thread ends before the rest.
  std::future<Answers> confirmations_;
};

}  // namespace thresher
