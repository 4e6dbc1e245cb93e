#include "stores/credentials/secret.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/names.h"

namespace thresher {

namespace {

/// Each member but the name is a list of words.
struct SecretType {
  std::string_view name;
  std::string_view default_scope;
  std::string_view providers;
  std::string_view credentials;
  std::string_view settings;
};

constexpr SecretType kSecretTypes[] = {
    {"s3", "s3:// s3a:// s3n://", "config credential_chain", "key_id secret session_token",
     "region endpoint url_style use_ssl chain profile refresh requester_pays kms_key_id"},
    {"gcs", "gs:// gcs://", "config credential_chain", "key_id secret bearer_token", "endpoint use_ssl"},
    {"azure", "az:// azure:// abfss:// abfs://",
     "config credential_chain service_principal managed_identity access_token",
     "account_key sas_token access_token",
     "connection_string account_name endpoint chain tenant_id client_id client_secret"},
    {"http", "http:// https://", "config", "bearer_token", ""},
    {"huggingface", "hf://", "config credential_chain", "token", "endpoint"},
    {"iceberg", "iceberg://", "config", "token",
     "endpoint client_id client_secret oauth2_server_uri oauth2_scope"},
};

constexpr std::pair<std::string_view, std::string Credentials::*> kCredentialOptions[] = {
    {"key_id", &Credentials::key_id},      {"secret", &Credentials::secret},
    {"account_key", &Credentials::secret}, {"session_token", &Credentials::token},
    {"bearer_token", &Credentials::token}, {"token", &Credentials::token},
    {"access_token", &Credentials::token}, {"sas_token", &Credentials::shared_access_signature}};

bool is_among(std::string_view word, std::string_view words) {
  return std::ranges::count(split_trimmed(words, ' '), word) > 0;
}

std::string listed(std::string_view words) {
  return fmt::format("{}", fmt::join(split_trimmed(words, ' '), ", "));
}

const SecretType& secret_type_named(const std::string& name) {
  const auto* type = std::ranges::find(kSecretTypes, name, &SecretType::name);
  if (type != std::end(kSecretTypes)) return *type;
  fail(name.empty() ? ErrorKind::InvalidInput : ErrorKind::NotImplemented,
       "{}A secret's TYPE is s3, gcs, azure, http, huggingface or iceberg",
       name.empty() ? "" : fmt::format("Not supported: secrets of the type {}. ", name));
}

/// Puts the value of an option that has only a few in lower case.
void check_choice(SecretOptions& options, const std::string& name, std::string_view choices) {
  const auto given = options.find(name);
  if (given == options.end()) return;
  given->second = fold_case(given->second);
  if (!is_among(given->second, choices))
    fail(ErrorKind::InvalidInput, "This secret's {} must be one of: {}", upper_case(name), listed(choices));
}

/// A scope that ends within the name of a web server must not cover other servers whose names start so.
bool covers(std::string_view scope, std::string_view path) {
  if (!path.starts_with(scope)) return false;
  const UrlParts parts(scope);
  if (!parts.scheme.starts_with("http") || parts.authority.empty()) return true;
  return parts.authority == UrlParts(path).authority;
}

}  // namespace

Secret Secret::make(std::string name, std::vector<std::string> scope, SecretOptions options,
                    HttpHeaders headers) {
  const SecretType& type = secret_type_named(fold_case(options["type"]));
  options.erase("type");
  options.try_emplace("provider", "config");
  check_choice(options, "provider", type.providers);
  check_choice(options, "url_style", "path vhost");
  check_choice(options, "refresh", "auto");
  check_choice(options, "use_ssl", "true false");
  check_choice(options, "requester_pays", "true false");

  Secret secret{name.empty() ? fmt::format("__default_{}", type.name) : std::move(name),
                std::string(type.name), std::move(scope)};
  SecretOptions credentials;
  for (auto& [option, value] : options) {
    const bool is_credential = is_among(option, type.credentials);
    if (!is_credential && option != "provider" && !is_among(option, type.settings)) {
      fail(ErrorKind::NotImplemented, "Not supported: the option {} in a secret of the type {}. It takes {}",
           upper_case(option), type.name,
           upper_case(listed(fmt::format("provider scope {} {}", type.credentials, type.settings))));
    }
    (is_credential ? credentials : secret.options)[option] = std::move(value);
  }
  secret.credentials = credentials_in(secret.type, credentials);
  const bool looks_elsewhere =
      secret.uses_chain() || secret.options.contains("chain") || secret.options.contains("profile");
  if (looks_elsewhere && !secret.credentials.is_anonymous())
    fail(ErrorKind::InvalidInput,
         "A secret either states its credentials, or has a chain or a profile that finds them");
  if (!headers.empty() && type.name != "http")
    fail(ErrorKind::InvalidInput, "Only a secret of the type http takes EXTRA_HTTP_HEADERS");
  for (auto& [header, value] : headers) secret.headers[fold_case(header)] = std::move(value);

  const std::vector<std::string_view> schemes = split_trimmed(type.default_scope, ' ');
  for (const std::string& prefix : secret.scope) {
    if (std::ranges::none_of(schemes, [&](std::string_view scheme) { return prefix.starts_with(scheme); }))
      fail(ErrorKind::InvalidInput, "This secret's SCOPE must start with one of: {}",
           listed(type.default_scope));
  }
  if (secret.scope.empty()) secret.scope.assign(schemes.begin(), schemes.end());
  return secret;
}

std::string Secret::option(const std::string& option_name) const {
  const auto found = options.find(option_name);
  return found != options.end() ? found->second : "";
}

Secret Secret::for_another_process() const { return {name, type, scope, options, headers, source()()}; }

Credentials credentials_in(const std::string& type, const SecretOptions& options) {
  const std::string_view allowed = secret_type_named(type).credentials;
  Credentials credentials;
  for (const auto& [name, value] : options) {
    if (!is_among(name, allowed))
      fail(ErrorKind::InvalidInput, "The credentials of the type {} are {}, not {}", type, listed(allowed),
           name);
    credentials.*std::ranges::find(kCredentialOptions, name, [](const auto& each) {
                   return each.first;
                 })->second = value;
  }
  if (is_among("key_id", allowed) && credentials.key_id.empty() != credentials.secret.empty())
    fail(ErrorKind::InvalidInput, "A secret needs both KEY_ID and SECRET, or neither");
  return credentials;
}

const Secret* secret_for(std::span<const Secret> secrets, std::string_view type, std::string_view path) {
  const Secret* best = nullptr;
  size_t longest = 0;
  for (const Secret& secret : secrets) {
    for (const std::string& scope : secret.scope) {
      if (secret.type != type || scope.size() <= longest || !covers(scope, path)) continue;
      best = &secret;
      longest = scope.size();
    }
  }
  return best;
}

}  // namespace thresher
