#include "lake/iceberg/rest_client.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/names.h"
#include "formats/corruption.h"
#include "stores/credentials/aws_chain.h"
#include "stores/credentials/aws_signature.h"
#include "stores/http/client.h"

namespace thresher::lake {

namespace {

using Authorize = std::function<void(HttpRequest&)>;

constexpr std::string_view kAttachOptions =
    "access_delegation_mode authorization_type client_id client_secret endpoint endpoint_type oauth2_scope "
    "oauth2_server_uri secret sigv4_region sigv4_service support_stage_create token";

/// The one that the options name, or else the first of the type that may be sent to their endpoint.
const Secret* chosen_secret(SecretOptions& options, std::string_view type, const StoreAccess& access) {
  const std::string& name = options["secret"];
  for (const Secret& secret : access.secrets) {
    const std::string own = type == "iceberg" ? secret.option("endpoint") : "";
    const bool suits =
        own.empty() || options["endpoint"].empty() || endpoint_url(own) == endpoint_url(options["endpoint"]);
    if (secret.type == type && (name.empty() ? suits : same_name(name, secret.name))) return &secret;
  }
  if (!name.empty()) fail(ErrorKind::Catalog, "The option SECRET names no secret of the type {}", type);
  return nullptr;
}

/// Also sets the endpoint of one of AWS's own catalogs.
Authorize sigv4(const std::string& warehouse, SecretOptions& options, const StoreAccess& access) {
  const Secret* stated = chosen_secret(options, "s3", access);
  const Secret secret = stated != nullptr ? *stated : Secret{.options = {{"provider", "credential_chain"}}};
  const AwsProfiles profiles(secret.option("profile"));
  // AWS's hosts are named SERVICE.REGION.amazonaws.com, and its table buckets arn:aws:s3tables:REGION:...
  const std::string url = endpoint_url(options["endpoint"]);
  const std::vector<std::string_view> host = split_trimmed(UrlParts(url).authority, '.');
  const std::vector<std::string_view> arn = split_trimmed(warehouse, ':');
  const bool is_aws = host.size() >= 4 && host[2] == "amazonaws";
  std::string region = options["sigv4_region"];
  if (region.empty())
    region = is_aws ? host[1] : arn.size() > 3 && arn[0] == "arn" ? arn[3] : secret.option("region");
  if (region.empty()) region = profiles.region();
  if (region.empty()) fail(ErrorKind::InvalidInput, "Signing needs a region: give SIGV4_REGION");
  std::string service = options["sigv4_service"];
  if (const std::string kind = fold_case(options["endpoint_type"]); !kind.empty()) {
    if (kind != "glue" && kind != "s3_tables")
      fail(ErrorKind::InvalidInput, "ENDPOINT_TYPE is glue or s3_tables");
    service = kind == "glue" ? "glue" : "s3tables";
    if (url.empty()) options["endpoint"] = aws_host(service, region) + "/iceberg";
  }
  if (service.empty()) service = is_aws ? host[0] : "execute-api";
  const bool searches =
      secret.uses_chain() || !secret.option("chain").empty() || !secret.option("profile").empty();
  return [=, credentials = searches ? aws_credentials(profiles, secret.option("chain")) : secret.source()](
             HttpRequest& request) { sign_aws_request(request, credentials(), region, service); };
}

/// By a token, or by OAuth's flow for a client's credentials. Null if there are neither.
Authorize oauth(SecretOptions& options, const StoreAccess& access) {
  const bool is_stated = !options["token"].empty() || !options["client_secret"].empty();
  if (const Secret* secret = is_stated ? nullptr : chosen_secret(options, "iceberg", access)) {
    options["token"] = secret->source()().token;
    for (const auto& [name, value] : secret->options) {
      if (options[name].empty()) options[name] = value;
    }
  }
  if (options["token"].empty() && options["client_secret"].empty()) return nullptr;
  CredentialSource credentials = fixed_credentials({.token = options["token"]});
  if (options["token"].empty()) {
    const std::string url = options["oauth2_server_uri"].empty()
                                ? endpoint_url(options["endpoint"]) + "/v1/oauth/tokens"
                                : options["oauth2_server_uri"];
    const UrlParameters form = {
        {"grant_type", "client_credentials"},
        {"client_id", options["client_id"]},
        {"client_secret", options["client_secret"]},
        {"scope", options["oauth2_scope"].empty() ? "PRINCIPAL_ROLE:ALL" : options["oauth2_scope"]}};
    credentials = refreshing(hide_url_secrets(url),
                             [=] { return oauth_credentials(post_form({.url = url}, form).document()); });
  }
  return [credentials](HttpRequest& request) { credentials().add_bearer_token(request); };
}

void lend_for(std::string scope, Record own, Record common, Stores& stores) {
  const auto setting = [&](const std::string& key) {
    return std::string((own[key] ? own[key] : common[key]).text());
  };
  const std::string_view scheme = scheme_of(scope);
  const std::string type = scheme.starts_with("s3") ? "s3" : scheme.starts_with('g') ? "gcs" : "azure";
  const std::string_view host = UrlParts(scope).authority.substr(UrlParts(scope).authority.find('@') + 1);
  const std::map<std::string, std::string> keys =
      type == "s3" ? std::map<std::string, std::string>{{"key_id", "s3.access-key-id"},
                                                        {"secret", "s3.secret-access-key"},
                                                        {"session_token", "s3.session-token"}}
      : type == "gcs"
          ? std::map<std::string, std::string>{{"bearer_token", "gcs.oauth2.token"}}
          : std::map<std::string, std::string>{{"sas_token", fmt::format("adls.sas-token.{}", host)}};
  SecretOptions options;
  for (const auto& [option, key] : keys) {
    if (!setting(key).empty()) options[option] = setting(key);
  }
  if (options.empty() || scheme.empty()) return;
  options["type"] = type;
  if (type == "s3") {
    options["endpoint"] = setting("s3.endpoint");
    options["region"] = setting(setting("s3.region").empty() ? "client.region" : "s3.region");
    if (setting("s3.path-style-access") == "true") options["url_style"] = "path";
  }
  // The user's secret still says where the store is, unless the catalog does.
  if (const Secret* users = secret_for(stores.access().secrets, type, scope)) {
    for (const char* name : {"endpoint", "region", "url_style", "use_ssl"}) {
      if (options[name].empty()) options[name] = users->option(name);
    }
  }
  std::erase_if(options, [](const auto& option) { return option.second.empty(); });
  stores.lend(Secret::make("vended", {std::move(scope)}, std::move(options)));
}

}  // namespace

RestClient::RestClient(const std::string& warehouse, SecretOptions options, const StoreAccess& access) {
  for (const auto& [name, value] : options) {
    if (std::ranges::count(split_trimmed(kAttachOptions, ' '), name) == 0)
      fail(ErrorKind::NotImplemented, "Not supported: {} in ATTACH of an Iceberg catalog, which takes {}",
           upper_case(name),
           upper_case(fmt::format("{}", fmt::join(split_trimmed(kAttachOptions, ' '), ", "))));
  }
  access.require_allowed(warehouse);
  const std::string kind =
      options["endpoint_type"].empty() ? fold_case(options["authorization_type"]) : "sigv4";
  if (!kind.empty() && kind != "oauth2" && kind != "sigv4" && kind != "none")
    fail(ErrorKind::InvalidInput, "AUTHORIZATION_TYPE is oauth2, sigv4 or none");
  if (kind != "none")
    authorize_ = kind == "sigv4" ? sigv4(warehouse, options, access) : oauth(options, access);
  endpoint_ = endpoint_url(options["endpoint"]);
  if (endpoint_.empty()) fail(ErrorKind::InvalidInput, "An Iceberg catalog needs an ENDPOINT");
  wants_credentials_ = !same_name(options["access_delegation_mode"], "none");
  can_stage_tables_ =
      !same_name(options["support_stage_create"], "false") && options["endpoint_type"].empty();

  const UrlParameters query = warehouse.empty() ? UrlParameters() : UrlParameters{{"warehouse", warehouse}};
  const Tree config = answer(send({.path = "config", .query = query}, access), "open the warehouse");
  prefix_ = config[config["overrides"]["prefix"] ? "overrides" : "defaults"]["prefix"].text();
  // Some catalogs give it escaped, and others as it is.
  if (!prefix_.empty()) prefix_ = url_encode(prefix_, "/%") + '/';
}

HttpResponse RestClient::send(const Request& request, const StoreAccess& access) const {
  access.require_allowed(endpoint_);
  const std::string body = request.body ? request.body.json() : "";
  HttpRequest http{request.method,
                   with_query(endpoint_ + "/v1/" + prefix_ + request.path, request.query),
                   {{"content-type", "application/json"}},
                   body,
                   authorize_};
  if (wants_credentials_) http.headers["x-iceberg-access-delegation"] = "vended-credentials";
  if (request.method != "GET") http.retries = 0;
  try {
    return send_request(http);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::IO) throw;
    fail(ErrorKind::IO, "Cannot reach the catalog at '{}': {}", hide_url_secrets(endpoint_), error.what());
  }
}

void RestClient::raise(const HttpResponse& response, std::string_view action) const {
  const bool is_refusal = response.status >= 400 && response.status < 500 && response.status != 408;
  try {
    response.raise(response.status == 401 && !authorize_ ? "Give a TOKEN, or a CLIENT_ID and a CLIENT_SECRET"
                                                         : "");
  } catch (const Error& error) {
    fail(is_refusal ? ErrorKind::Catalog : ErrorKind::IO, "Cannot {} at '{}': {}", action,
         hide_url_secrets(endpoint_), error.what());
  }
}

Tree RestClient::answer(const HttpResponse& response, std::string_view action) const {
  if (!response.is_success()) raise(response, action);
  return Tree::parse(response.body);
}

std::vector<Tree> RestClient::list(Request request, std::string_view key, const StoreAccess& access) const {
  std::vector<Tree> all;
  // An empty token asks for pages.
  std::string& token = request.query["pageToken"];
  do {
    const Tree page =
        answer(send(request, access), "list the " + std::string(key == "namespaces" ? "schemas" : "tables"));
    std::ranges::copy(page[key].items(), std::back_inserter(all));
    expect(token.empty() || token != page["next-page-token"].text(),
           "the catalog gives the same page again and again");
    token = page["next-page-token"].text();
  } while (!token.empty());
  return all;
}

void lend_vended_credentials(Record loaded, Stores& stores) {
  std::string location(loaded.at("metadata").at("location").text());
  if (!location.ends_with('/')) location += '/';
  lend_for(std::move(location), {}, loaded["config"], stores);
  std::vector<Record> scoped = loaded["storage-credentials"].items();
  // The last that covers a path is used, which must be the longest.
  std::ranges::sort(scoped, {}, [](Record each) { return each.at("prefix").text().size(); });
  for (const Record each : scoped) {
    const std::string prefix(each.at("prefix").text());
    lend_for(prefix.find("://") == std::string::npos ? prefix + "://" : prefix, each["config"],
             loaded["config"], stores);
  }
}

}  // namespace thresher::lake
