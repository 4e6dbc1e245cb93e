#include "stores/stores.h"

#include <algorithm>
#include <set>

#include "base/memory_budget.h"
#include "base/parallel_for.h"
#include "stores/http/crypto.h"
#include "stores/objects/object_store.h"
#include "stores/services/services.h"

namespace thresher {

namespace {

struct UrlKind {
  std::string_view schemes;
  std::string_view secret_type;
  std::string (*root_of)(const std::string& path);
  ObjectService (*connect)(const std::string& root, const Secret* secret);
};

constexpr UrlKind kUrlKinds[] = {
    {"s3 s3a s3n", "s3", bucket_root, connect_s3},
    {"gs gcs", "gcs", bucket_root, connect_google},
    {"az azure abfss abfs", "azure", azure_root, connect_azure},
    {"http https", "http", web_root, connect_web},
    {"hf", "huggingface", hugging_face_root, connect_hugging_face},
};

const UrlKind& url_kind_of(std::string_view scheme) {
  for (const UrlKind& kind : kUrlKinds) {
    if (std::ranges::count(split_trimmed(kind.schemes, ' '), scheme) > 0) return kind;
  }
  fail(ErrorKind::NotImplemented,
       "Not supported: {}:// URLs. A path is local, or starts with s3://, gs://, az://, abfss://, hf://, "
       "https:// or http://",
       scheme);
}

ObjectService connect_service(const UrlKind& kind, const std::string& root, const Secret* secret) {
  ObjectService service = kind.connect(root, secret);
  if (secret == nullptr) return service;
  // What is cached for one secret must not reach another, which may be allowed to list and not to read.
  const Credentials own = secret->source()();
  service.identity += digest_of(
      "SHA256", fmt::format("{}\n{}\n{}\n{}\n{}", own.secret, own.token, own.shared_access_signature,
                            encode_parameters(secret->options), encode_parameters(secret->headers)));
  return service;
}

}  // namespace

void StoreAccess::require_allowed(const std::string& path) const {
  if (!is_allowed)
    fail(ErrorKind::IO, "Cannot use '{}': enable_external_access is false", hide_url_secrets(path));
}

std::shared_ptr<Store> Stores::of(const std::string& path) {
  access_.require_allowed(path);
  if (path.find('\0') != std::string::npos)
    fail(ErrorKind::InvalidInput, "A path cannot have a NUL character");
  if (scheme_of(path).empty()) return local_store();
  if (const auto own = access_.host_stores.find(scheme_of(path)); own != access_.host_stores.end())
    return own->second;
  const UrlKind& kind = url_kind_of(scheme_of(path));
  const std::string root = kind.root_of(path);
  // A scope that ends with a slash covers the folder itself.
  const Secret* secret = secret_for(access_.secrets, kind.secret_type, path + '/');
  std::unique_lock lock(mutex_);
  for (const Secret& lent : lent_) {
    if (secret_for({&lent, 1}, kind.secret_type, path + '/') != nullptr) secret = &lent;
  }
  if (const auto known = remote_.find({root, secret}); known != remote_.end()) return known->second;
  lock.unlock();
  auto store = make_object_store(
      root, naming_path("reach", path, [&] { return connect_service(kind, root, secret); }));
  lock.lock();
  return remote_.try_emplace({root, secret}, std::move(store)).first->second;
}

FileEntry Stores::look_up(const std::string& path) {
  const std::shared_ptr<Store> store = of(path);
  if (!store->is_remote()) return store->look_up(path);
  std::unique_lock lock(mutex_);
  auto known = answers_.find(path);
  if (known == answers_.end()) {
    lock.unlock();
    FileEntry entry = store->look_up(path);
    lock.lock();
    known = answers_.try_emplace(path, Answer{std::move(entry)}).first;
  }
  if (known->second.error) std::rethrow_exception(known->second.error);
  return known->second.entry;
}

Stores::Answers Stores::ask_all(const std::vector<std::string>& urls) {
  Answers answers;
  for (const std::string& url : urls) answers.try_emplace(url);
  parallel_for_io(urls.size(), [&](size_t i) {
    Answer& answer = answers.at(urls[i]);
    try {
      answer.entry = of(urls[i])->look_up(urls[i]);
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::Interrupted) throw;
      answer.error = std::current_exception();
    }
  });
  return answers;
}

std::optional<FileEntry> Stores::recall(const std::string& url) {
  try {
    return of(url)->recall(url);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Interrupted) throw;
    // Asking for it gives the error again, and keeps it.
    return std::nullopt;
  }
}

void Stores::look_ahead(const std::vector<std::string>& paths, bool may_assume) {
  std::set<std::string> urls(paths.begin(), paths.end());
  std::unique_lock lock(mutex_);
  std::erase_if(urls,
                [&](const std::string& url) { return scheme_of(url).empty() || answers_.contains(url); });
  lock.unlock();
  Answers answers;
  std::vector<std::string> assumed;
  std::vector<std::string> unknown;
  for (const std::string& url : urls) {
    const std::optional<FileEntry> last_seen = may_assume ? recall(url) : std::nullopt;
    (last_seen ? assumed : unknown).push_back(url);
    if (last_seen) answers[url] = {*last_seen};
  }
  if (!assumed.empty()) {
    confirmations_ = std::async(std::launch::async, [this, assumed, budget = MemoryBudget::current()] {
      const MemoryBudget::Scope charged(budget);
      const InterruptScope cancellable([this] {
        if (is_abandoned_) fail(ErrorKind::Interrupted, "the query was interrupted");
      });
      return ask_all(assumed);
    });
  }
  answers.merge(ask_all(unknown));
  lock.lock();
  answers_.merge(answers);
}

void Stores::confirm_assumptions() {
  if (!confirmations_.valid()) return;
  while (confirmations_.wait_for(kCheckInterval) != std::future_status::ready) check_interrupt();
  const Answers confirmed = confirmations_.get();
  bool is_stale = false;
  const std::lock_guard lock(mutex_);
  for (const auto& [url, answer] : confirmed) {
    is_stale = is_stale || answer.error || answer.entry != answers_[url].entry;
    answers_[url] = answer;
  }
  if (is_stale) throw StaleVersion();
}

void Stores::lend(Secret secret) {
  const std::lock_guard lock(mutex_);
  lent_.push_back(std::move(secret));
}

bool Stores::has_local(const std::string& path) const {
  return access_.is_allowed && local_store()->look_up(path).kind != FileEntry::Kind::Missing;
}

StoreAccess Stores::for_another_process() {
  StoreAccess used{access_.is_allowed};
  {
    const std::lock_guard lock(mutex_);
    used.secrets.assign(lent_.rbegin(), lent_.rend());
  }
  for (const Secret& secret : access_.secrets) {
    std::unique_lock lock(mutex_);
    const bool is_used =
        std::ranges::any_of(remote_, [&](const auto& each) { return each.first.second == &secret; });
    lock.unlock();
    if (is_used) used.secrets.push_back(secret.for_another_process());
  }
  return used;
}

}  // namespace thresher
