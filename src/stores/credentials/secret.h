#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "stores/credentials/credentials.h"

namespace thresher {

/// By their names in lower case.
using SecretOptions = std::map<std::string, std::string>;

/// How to reach the paths in a scope, and as whom: what CREATE SECRET states.
struct Secret {
  /// Checks the options against the type, and fills in the default name and scope. No error quotes the value
  /// of an option.
  static Secret make(std::string name, std::vector<std::string> scope, SecretOptions options,
                     HttpHeaders headers = {});

  /// Empty if it was not given.
  std::string option(const std::string& option_name) const;
  /// Whether credentials are to be found where they are when there is no secret.
  bool uses_chain() const { return option("provider") == "credential_chain"; }
  /// Its own credentials, or those of `callback`.
  CredentialSource source() const { return callback ? callback : fixed_credentials(credentials); }

  /// The callback does not travel: see `for_another_process`.
  void serialize(auto& archive) { archive(name, type, scope, options, headers, credentials); }
  /// A copy with the credentials that the callback gives now.
  Secret for_another_process() const;

  std::string name;
  /// One of "s3", "gcs", "azure", "http", "huggingface" and "iceberg".
  std::string type;
  /// Prefixes of the paths that it is for.
  std::vector<std::string> scope;
  SecretOptions options;
  /// Added to each request, if its type is "http".
  HttpHeaders headers;
  Credentials credentials;
  /// The host's function that gives the credentials, if it has one.
  CredentialSource callback;
};

/// The credentials that some options of a secret of this type state. Raises for any other option.
Credentials credentials_in(const std::string& type, const SecretOptions& options);

/// The secret of a type that has the longest scope around a path, and of those the first. Null if none has.
const Secret* secret_for(std::span<const Secret> secrets, std::string_view type, std::string_view path);

}  // namespace thresher
