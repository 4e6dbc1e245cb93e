// Google Cloud Storage, through its JSON API.

#include "stores/credentials/google_chain.h"
#include "stores/http/client.h"
#include "stores/process.h"
#include "stores/services/services.h"

namespace thresher {

namespace {

/// Takes parts in order, and makes the object once it is told the whole size.
class ResumableUpload final : public PartUpload {
 public:
  /// The session's URL is all that authorizes its requests.
  explicit ResumableUpload(std::string session) : session_(std::move(session)) {}

  bool is_sequential() const override { return true; }
  void send(const Part& part) override { send_until_taken(part, false); }
  void complete(const Part& last) override { send_until_taken(last, true); }
  void abort() override { send_request({"DELETE", session_}); }

 private:
  void send_until_taken(const Part& part, bool is_last) const {
    constexpr int kResumeIncomplete = 308;
    const uint64_t end = part.offset + part.bytes.size();
    for (uint64_t taken = part.offset; taken < end;) {
      const std::string range =
          fmt::format("bytes {}-{}/{}", taken, end - 1, is_last ? std::to_string(end) : "*");
      const HttpResponse response =
          send_request({.method = "PUT",
                        .url = session_,
                        .headers = {{"content-range", range}},
                        .body = part.bytes.substr(taken - part.offset),
                        .secrets = {decode_parameters(UrlParts(session_).query)["upload_id"]}});
      if (is_last && response.is_success()) return;
      if (response.status != kResumeIncomplete) response.raise();
      // The server may have kept only some of the bytes, and says so as in "bytes=0-42".
      const std::string kept = response.header("range");
      const std::optional<uint64_t> last_kept = parse_count(kept.substr(kept.find('-') + 1));
      if (!last_kept || *last_kept < taken || *last_kept >= end - (is_last ? 1 : 0))
        fail(ErrorKind::IO, "the server did not take the bytes from {} on", taken);
      taken = *last_kept + 1;
    }
  }

  const std::string session_;
};

class GoogleService final : public ObjectReader, public ObjectLister, public ObjectWriter {
 public:
  GoogleService(std::string endpoint, std::string_view bucket, CredentialSource credentials)
      : endpoint_(std::move(endpoint)),
        bucket_("/b/" + url_encode(bucket)),
        credentials_(std::move(credentials)) {}

  HttpResponse get(const std::string& key, const std::string& version, HttpRequest request) override {
    UrlParameters query = {{"alt", "media"}};
    if (!version.empty()) query["ifGenerationMatch"] = version;
    request.url = with_query(object_url(key), query);
    // The server would otherwise decompress an object that is stored so, and ignore the range.
    request.headers["accept-encoding"] = "gzip";
    HttpResponse response = send(std::move(request));
    response.headers["etag"] = response.header("x-goog-generation");
    return response;
  }
  [[noreturn]] void raise(const HttpResponse& response) override {
    const bool lacks_credentials =
        (response.status == 401 || response.status == 403) && credentials_().is_anonymous();
    response.raise(
        lacks_credentials
            ? "No credentials were found: use CREATE SECRET, or gcloud auth application-default login"
            : "");
  }
  bool has_suffix_ranges() const override { return true; }

  ObjectPage list(const ListRequest& request) override {
    UrlParameters query = {{"prefix", request.prefix},
                           {"fields", "items(name,size,generation),prefixes,nextPageToken"}};
    if (!request.is_recursive) query["delimiter"] = "/";
    if (request.page_size > 0) query["maxResults"] = std::to_string(request.page_size);
    if (!request.start.empty()) query["pageToken"] = request.start;
    const Document answer =
        call({.url = with_query(endpoint_ + "/storage/v1" + bucket_ + "/o", query)}).document();
    ObjectPage page{.next = answer["nextPageToken"].text};
    for (const Document& prefix : answer["prefixes"].children) page.prefixes.push_back(prefix.text);
    for (const Document& item : answer["items"].children)
      page.objects.push_back(
          {item["name"].text, parse_count(item["size"].text).value_or(0), item["generation"].text});
    return page;
  }

  void put(const std::string& key, std::string_view bytes) override {
    call({"POST", upload_url(key, "media"), {{"content-type", "application/octet-stream"}}, bytes});
  }

  bool put_if_absent(const std::string& key, std::string_view bytes) override {
    const HttpResponse response = send({"POST",
                                        upload_url(key, "media") + "&ifGenerationMatch=0",
                                        {{"content-type", "application/octet-stream"}},
                                        bytes});
    if (!response.is_success() && response.status != 412) raise(response);
    return response.is_success();
  }

  std::unique_ptr<PartUpload> start_upload(const std::string& key) override {
    std::string session =
        call({"POST", upload_url(key, "resumable"), {{"content-type", "application/json"}}, "{}"})
            .header("location");
    if (session.empty()) fail(ErrorKind::IO, "the server started no upload");
    return std::make_unique<ResumableUpload>(std::move(session));
  }

  void copy(const std::string& from, const std::string& to, uint64_t /*size*/) override {
    // A large object may take several calls.
    const std::string url = fmt::format("{}/rewriteTo{}/o/{}", object_url(from), bucket_, url_encode(to));
    for (UrlParameters query;;) {
      const Document answer = call({.method = "POST",
                                    .url = with_query(url, query),
                                    .headers = {{"content-type", "application/json"}},
                                    .body = "{}",
                                    .silence_timeout = std::chrono::seconds(600)})
                                  .document();
      if (answer["done"].text == "true") return;
      if (answer["rewriteToken"].text.empty()) fail(ErrorKind::IO, "the server did not finish a copy");
      query["rewriteToken"] = answer["rewriteToken"].text;
    }
  }

  void remove(const std::string& key) override {
    const HttpResponse response = send({"DELETE", object_url(key)});
    if (!response.is_success() && response.status != 404) raise(response);
  }

 private:
  std::string object_url(const std::string& key) const {
    return fmt::format("{}/storage/v1{}/o/{}", endpoint_, bucket_, url_encode(key));
  }
  std::string upload_url(const std::string& key, const std::string& type) const {
    return with_query(endpoint_ + "/upload/storage/v1" + bucket_ + "/o",
                      {{"uploadType", type}, {"name", key}});
  }

  HttpResponse send(HttpRequest request) const {
    request.authorize = [this](HttpRequest& attempt) { credentials_().add_bearer_token(attempt); };
    request.follows_redirects = request.method == "GET";
    return send_request(request);
  }
  HttpResponse call(HttpRequest request) {
    HttpResponse response = send(std::move(request));
    if (!response.is_success()) raise(response);
    return response;
  }

  const std::string endpoint_;
  /// As it stands in a URL.
  const std::string bucket_;
  const CredentialSource credentials_;
};

}  // namespace

ObjectService connect_google(const std::string& root, const Secret* secret) {
  const bool uses_chain = secret == nullptr || secret->uses_chain();
  if (!uses_chain && !secret->source()().key_id.empty()) return connect_google_as_s3(root, *secret);
  std::string endpoint =
      secret == nullptr
          ? ""
          : endpoint_url(secret->option("endpoint"), secret->option("use_ssl") == "false" ? "http" : "https");
  if (endpoint.empty()) endpoint = endpoint_url(environment({"STORAGE_EMULATOR_HOST"}), "http");
  if (endpoint.empty()) endpoint = "https://storage.googleapis.com";
  const std::string_view bucket = UrlParts(root).authority;
  const auto service = std::make_shared<GoogleService>(
      endpoint, bucket, uses_chain ? google_default_credentials() : secret->source());
  return {fmt::format("gcs {} {}", endpoint, bucket), service, service, service};
}

}  // namespace thresher
