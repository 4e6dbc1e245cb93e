// Azure Blob Storage. An account with a hierarchical namespace, which abfss:// names, serves the same API.

#include <algorithm>
#include <utility>

#include "stores/credentials/azure_chain.h"
#include "stores/http/client.h"
#include "stores/http/crypto.h"
#include "stores/services/services.h"
#include "stores/store.h"

namespace thresher {

namespace {

/// What a path says of where its container is.
struct AzureLocation {
  explicit AzureLocation(const std::string& path) {
    // Tokens are good for any account, so they go to no other hosts than Azure's.
    constexpr std::string_view kClouds[] = {"core.windows.net", "core.usgovcloudapi.net",
                                            "core.chinacloudapi.cn", "fabric.microsoft.com"};
    const size_t start = path.find("://") + 3;
    root = path.substr(0, path.find('/', start));
    std::string host = root.substr(start);
    if (const size_t at = host.find('@'); at != std::string::npos) {
      container = host.substr(0, at);
      host.erase(0, at + 1);
    } else if (host.find('.') == std::string::npos) {
      container = std::exchange(host, "");
    } else if (const size_t slash = root.size(); slash < path.size()) {
      root = path.substr(0, path.find('/', slash + 1));
      container = root.substr(slash + 1);
    }
    account = host.substr(0, host.find('.'));
    for (const std::string_view cloud : kClouds) {
      if (host == fmt::format("{}.blob.{}", account, cloud) ||
          host == fmt::format("{}.dfs.{}", account, cloud))
        endpoint = fmt::format("https://{}.blob.{}", account, cloud);
    }
    if (container.empty() || container.find_first_of(":?*#") != std::string::npos ||
        url_encode(account) != account || (!host.empty() && endpoint.empty())) {
      fail(ErrorKind::InvalidInput,
           "The path must be az://container/key, az://account.blob.core.windows.net/container/key or "
           "abfss://container@account.dfs.core.windows.net/key");
    }
  }

  std::string root;
  std::string container;
  /// Both are empty if the path names no account.
  std::string account;
  std::string endpoint;
};

class AzureContainer {
 public:
  AzureContainer(std::string url, AzureAccount account)
      : url_(std::move(url)), account_(std::move(account)) {}

  /// An empty key stands for the container.
  std::string url_of(const std::string& key) const {
    return key.empty() ? url_ : url_ + '/' + url_encode(key, "/");
  }

  HttpResponse send(const std::string& key, const UrlParameters& query, HttpRequest request) const {
    request.url = with_query(url_of(key), query);
    if (!request.body.empty()) request.headers["content-md5"] = to_base64(digest_of("MD5", request.body));
    request.authorize = [this](HttpRequest& attempt) {
      authorize_azure_request(attempt, account_.name, account_.credentials());
    };
    return send_request(request);
  }

  HttpResponse call(const std::string& key, const UrlParameters& query, HttpRequest request) const {
    HttpResponse response = send(key, query, std::move(request));
    if (!response.is_success()) raise(response);
    return response;
  }

  [[noreturn]] void raise(const HttpResponse& response) const {
    const bool lacks_credentials = response.status < 500 && account_.credentials().is_anonymous();
    response.raise(lacks_credentials ? "No credentials were found: use CREATE SECRET, or az login" : "");
  }

 private:
  const std::string url_;
  const AzureAccount account_;
};

class BlockUpload final : public PartUpload {
 public:
  BlockUpload(const AzureContainer& container, std::string key)
      : container_(container), key_(std::move(key)) {}

  void send(const Part& part) override {
    container_.call(key_, {{"comp", "block"}, {"blockid", block_id(part.index)}},
                    {"PUT", "", {}, part.bytes});
  }

  void complete(const Part& last) override {
    send(last);
    std::string body = R"(<?xml version="1.0" encoding="utf-8"?><BlockList>)";
    for (size_t index = 0; index <= last.index; ++index)
      body += fmt::format("<Latest>{}</Latest>", block_id(index));
    body += "</BlockList>";
    container_.call(key_, {{"comp", "blocklist"}}, {"PUT", "", {{"content-type", "application/xml"}}, body});
  }

  /// No call frees blocks. The service drops those that are not committed within a week.
  void abort() override {}

 private:
  /// All of a blob's have one length, and no other writer has the same.
  std::string block_id(size_t index) const { return to_base64(fmt::format("{}{:08}", writer_, index)); }

  const AzureContainer& container_;
  const std::string key_;
  const std::string writer_ = unique_name();
};

class AzureService final : public ObjectReader, public ObjectLister, public ObjectWriter {
 public:
  explicit AzureService(AzureContainer container) : container_(std::move(container)) {}

  HttpResponse get(const std::string& key, const std::string& version, HttpRequest request) override {
    if (!version.empty()) request.headers["if-match"] = '"' + version + '"';
    HttpResponse response = container_.send(key, {}, std::move(request));
    response.headers["etag"] = without_quotes(response.header("etag"));
    return response;
  }
  [[noreturn]] void raise(const HttpResponse& response) override { container_.raise(response); }

  ObjectPage list(const ListRequest& request) override {
    UrlParameters query = {{"restype", "container"}, {"comp", "list"}, {"include", "metadata"}};
    if (!request.prefix.empty()) query["prefix"] = request.prefix;
    if (!request.is_recursive) query["delimiter"] = "/";
    if (request.page_size > 0) query["maxresults"] = std::to_string(request.page_size);
    if (!request.start.empty()) query["marker"] = request.start;
    const Document answer = container_.call("", query, {}).document();
    ObjectPage page{.next = answer["NextMarker"].text};
    for (const Document& item : answer["Blobs"].children) {
      const Document& name = item["Name"];
      const Document& properties = item["Properties"];
      std::string key = name["@Encoded"].text == "true" ? url_decode(name.text) : name.text;
      if (item.name == "BlobPrefix") {
        page.prefixes.push_back(std::move(key));
      } else {
        page.objects.push_back({std::move(key), parse_count(properties["Content-Length"].text).value_or(0),
                                without_quotes(properties["Etag"].text),
                                item["Metadata"]["hdi_isfolder"].text == "true"});
      }
    }
    return page;
  }

  void put(const std::string& key, std::string_view bytes) override {
    container_.call(key, {}, {"PUT", "", {{"x-ms-blob-type", "BlockBlob"}}, bytes});
  }

  bool put_if_absent(const std::string& key, std::string_view bytes) override {
    const HttpResponse response = container_.send(
        key, {}, {"PUT", "", {{"x-ms-blob-type", "BlockBlob"}, {"if-none-match", "*"}}, bytes});
    if (!response.is_success() && response.status != 409 && response.status != 412)
      container_.raise(response);
    return response.is_success();
  }

  std::unique_ptr<PartUpload> start_upload(const std::string& key) override {
    return std::make_unique<BlockUpload>(container_, key);
  }

  void copy(const std::string& from, const std::string& to, uint64_t /*size*/) override {
    HttpResponse state =
        container_.call(to, {}, {"PUT", "", {{"x-ms-copy-source", container_.url_of(from)}}});
    while (state.header("x-ms-copy-status") == "pending") {
      pause_for(std::chrono::milliseconds(200));
      state = container_.call(to, {}, {"HEAD"});
    }
    if (state.header("x-ms-copy-status") != "success")
      fail(ErrorKind::IO, "the server did not finish a copy");
  }

  void remove(const std::string& key) override {
    const HttpResponse response = container_.send(key, {}, {"DELETE"});
    if (!response.is_success() && response.status != 404) raise(response);
  }

 private:
  const AzureContainer container_;
};

}  // namespace

std::string azure_root(const std::string& path) { return AzureLocation(path).root; }

ObjectService connect_azure(const std::string& root, const Secret* secret) {
  const AzureLocation location(root);
  AzureAccount account = azure_account(secret, location.account);
  if (account.name.empty()) {
    fail(ErrorKind::IO,
         "no storage account is named. Put it in the path, in CREATE SECRET, or in AZURE_STORAGE_ACCOUNT");
  }
  if (account.endpoint.empty()) account.endpoint = location.endpoint;
  if (account.endpoint.empty())
    account.endpoint = fmt::format("https://{}.blob.core.windows.net", url_encode(account.name));
  const std::string url = account.endpoint + '/' + url_encode(location.container);
  const auto service = std::make_shared<AzureService>(AzureContainer(url, std::move(account)));
  return {"azure " + url, service, service, service};
}

}  // namespace thresher
