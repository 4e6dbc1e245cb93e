#pragma once

#include <mutex>

#include "binder/bind_context.h"
#include "stores/stores.h"
#include "syntax/statements.h"

namespace thresher {

/// The secrets of a database. They are not part of any transaction. Thread-safe.
class Secrets {
 public:
  /// In the order of their names.
  std::vector<Secret> all() const;
  void add(Secret secret, syntax::OnConflict on_conflict);
  void remove(const std::string& name, bool if_exists);

 private:
  mutable std::mutex mutex_;
  /// By case-folded name.
  std::map<std::string, Secret> by_name_;
};

/// The secret that a statement states.
Secret bind_secret(const syntax::CreateSecret& create, const Parameters& parameters);
/// For options that each have one value.
SecretOptions bind_single_options(std::span<const syntax::SecretOption> options,
                                  const Parameters& parameters);

}  // namespace thresher
