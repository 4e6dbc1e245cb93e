#include <algorithm>
#include <mutex>

#include "base/parallel_for.h"
#include "stores/credentials/aws_chain.h"
#include "stores/input_file.h"
#include "stores/process.h"
#include "stores/services/s3_client.h"
#include "stores/services/services.h"

namespace thresher {

namespace {

/// A server may say nothing while it copies or joins parts.
constexpr std::chrono::seconds kS3WorkTimeout{600};

std::string xml_escaped(std::string_view text) {
  std::string escaped;
  for (const char c : text) escaped += c == '&' ? "&amp;" : c == '<' ? "&lt;" : std::string(1, c);
  return escaped;
}

class S3Upload final : public PartUpload {
 public:
  S3Upload(const S3Client& client, std::string key, HttpHeaders headers)
      : client_(client), key_(std::move(key)) {
    id_ = client_.call(key_, {{"uploads", ""}}, {"POST", "", std::move(headers)}).document()["UploadId"].text;
    if (id_.empty()) fail(ErrorKind::IO, "the server started no upload");
  }

  void send(const Part& part) override {
    note(part.index, client_.call(key_, part_query(part.index), {"PUT", "", {}, part.bytes}).header("etag"));
  }

  void copy_part(size_t index, const std::string& source, ByteRange range) {
    const HttpRequest request{
        .method = "PUT",
        .headers = {{"x-amz-copy-source", source},
                    {"x-amz-copy-source-range", fmt::format("bytes={}-{}", range.begin, range.end - 1)}},
        .silence_timeout = kS3WorkTimeout};
    note(index, client_.call(key_, part_query(index), request).document()["ETag"].text);
  }

  void complete(const Part& last) override {
    send(last);
    join_parts();
  }

  void join_parts() {
    std::string body = R"(<CompleteMultipartUpload xmlns="http://s3.amazonaws.com/doc/2006-03-01/">)";
    for (const auto& [index, etag] : etags_)
      body += fmt::format("<Part><PartNumber>{}</PartNumber><ETag>{}</ETag></Part>", index + 1,
                          xml_escaped(etag));
    body += "</CompleteMultipartUpload>";
    const HttpRequest request{.method = "POST",
                              .headers = {{"content-type", "application/xml"}},
                              .body = body,
                              .silence_timeout = kS3WorkTimeout};
    client_.call(key_, {{"uploadId", id_}}, request).document();
  }

  void abort() override { client_.call(key_, {{"uploadId", id_}}, {"DELETE"}); }

 private:
  UrlParameters part_query(size_t index) const {
    return {{"partNumber", std::to_string(index + 1)}, {"uploadId", id_}};
  }

  void note(size_t index, std::string etag) {
    const std::lock_guard lock(mutex_);
    etags_[index] = std::move(etag);
  }

  const S3Client& client_;
  const std::string key_;
  std::string id_;
  std::mutex mutex_;
  std::map<size_t, std::string> etags_;
};

class S3Service final : public ObjectReader, public ObjectLister, public ObjectWriter {
 public:
  /// `creating` has the headers of each request that makes an object.
  S3Service(S3Bucket bucket, HttpHeaders creating, bool is_google)
      : client_(std::move(bucket)), creating_(std::move(creating)), is_google_(is_google) {}

  HttpResponse get(const std::string& key, const std::string& version, HttpRequest request) override {
    if (!version.empty()) request.headers["if-match"] = '"' + version + '"';
    // Google would otherwise decompress an object that is stored so, and ignore the range.
    if (is_google_) request.headers["accept-encoding"] = "gzip";
    HttpResponse response = client_.send(key, {}, std::move(request));
    response.headers["etag"] = without_quotes(response.header("etag"));
    return response;
  }
  [[noreturn]] void raise(const HttpResponse& response) override { client_.raise(response); }
  bool has_suffix_ranges() const override { return true; }

  ObjectPage list(const ListRequest& request) override {
    UrlParameters query = {{"list-type", "2"}, {"prefix", request.prefix}, {"encoding-type", "url"}};
    if (!request.is_recursive) query["delimiter"] = "/";
    if (request.page_size > 0) query["max-keys"] = std::to_string(request.page_size);
    if (!request.start.empty()) query["continuation-token"] = request.start;
    const Document answer = client_.call("", query, {}).document();
    const auto decoded = [is_encoded = answer["EncodingType"].text == "url"](std::string key) {
      if (!is_encoded) return key;
      std::ranges::replace(key, '+', ' ');
      return url_decode(key);
    };
    ObjectPage page;
    for (const Document& item : answer.children) {
      if (item.name == "CommonPrefixes") page.prefixes.push_back(decoded(item["Prefix"].text));
      if (item.name != "Contents") continue;
      page.objects.push_back({decoded(item["Key"].text), parse_count(item["Size"].text).value_or(0),
                              without_quotes(item["ETag"].text)});
    }
    if (answer["IsTruncated"].text != "true") return page;
    page.next = answer["NextContinuationToken"].text;
    if (page.next.empty())
      fail(ErrorKind::IO, "the server gives only part of the list, and no way to the rest");
    return page;
  }

  void put(const std::string& key, std::string_view bytes) override {
    client_.call(key, {}, {"PUT", "", creating_, bytes});
  }

  bool put_if_absent(const std::string& key, std::string_view bytes) override {
    if (is_google_)
      fail(ErrorKind::NotImplemented, "Not supported: a commit to Google's store with an HMAC key");
    HttpRequest request{"PUT", "", creating_, bytes};
    request.headers["if-none-match"] = "*";
    const HttpResponse response = client_.send(key, {}, std::move(request));
    if (!response.is_success() && response.status != 412) raise(response);
    return response.is_success();
  }

  std::unique_ptr<PartUpload> start_upload(const std::string& key) override {
    return std::make_unique<S3Upload>(client_, key, creating_);
  }

  void copy(const std::string& from, const std::string& to, uint64_t size) override {
    // One request copies at most 5 GB, and parts are copied at once. Google copies any size, but no parts.
    constexpr uint64_t kLeastPartBytes = 128 << 20;
    constexpr uint64_t kMostParts = 10'000;
    const std::string source = url_encode(fmt::format("/{}/{}", client_.bucket().name, from), "/");
    if (size <= kLeastPartBytes || is_google_) {
      HttpRequest request{.method = "PUT", .headers = creating_, .silence_timeout = kS3WorkTimeout};
      request.headers["x-amz-copy-source"] = source;
      client_.call(to, {}, request).document();
      return;
    }
    const uint64_t part = std::max(kLeastPartBytes, size / kMostParts + 1);
    S3Upload upload(client_, to, creating_);
    try {
      parallel_for_io((size + part - 1) / part, [&](size_t i) {
        upload.copy_part(i, source, {i * part, std::min((i + 1) * part, size)});
      });
      upload.join_parts();
    } catch (...) {
      clean_up(std::chrono::seconds(5), [&] { upload.abort(); });
      throw;
    }
  }

  void remove(const std::string& key) override {
    const HttpResponse response = client_.send(key, {}, {"DELETE"});
    if (!response.is_success() && response.status != 404) raise(response);
  }

 private:
  const S3Client client_;
  const HttpHeaders creating_;
  const bool is_google_;
};

ObjectService s3_service_of(S3Bucket bucket, HttpHeaders creating, bool is_google) {
  std::string identity = fmt::format("s3 {} {}", bucket.endpoint, bucket.name);
  const auto service = std::make_shared<S3Service>(std::move(bucket), std::move(creating), is_google);
  return {std::move(identity), service, service, service};
}

std::string stated_endpoint(const Secret& secret) {
  return endpoint_url(secret.option("endpoint"), secret.option("use_ssl") == "false" ? "http" : "https");
}

}  // namespace

std::string bucket_root(const std::string& path) {
  const UrlParts url(path);
  std::string root = path.substr(0, path.find('/', url.scheme.size() + 3));
  if (url.authority.empty() || root.find_first_of(":@?*#", url.scheme.size() + 3) != std::string::npos) {
    fail(ErrorKind::InvalidInput,
         "The path must be {}://bucket/key. Credentials come from CREATE SECRET or the environment",
         url.scheme);
  }
  return root;
}

ObjectService connect_s3(const std::string& root, const Secret* secret) {
  const Secret stated = secret != nullptr ? *secret : Secret{.options = {{"provider", "credential_chain"}}};
  const AwsProfiles profiles(stated.option("profile"));
  S3Bucket bucket{std::string(UrlParts(root).authority), stated_endpoint(stated), stated.option("region")};
  if (bucket.endpoint.empty()) bucket.endpoint = profiles.endpoint("AWS_ENDPOINT_URL_S3");
  if (bucket.region.empty()) bucket.region = profiles.region();
  if (bucket.region.empty()) bucket.region = "us-east-1";
  // Certificates do not cover a name with dots, and old buckets have names that no host can have.
  const bool fits_host =
      bucket.name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string::npos;
  const std::string style = stated.option("url_style");
  bucket.is_virtual_host = style == "vhost" || (style.empty() && bucket.endpoint.empty() && fits_host);
  bucket.requester_pays = stated.option("requester_pays") == "true";
  bucket.certificates = environment({"AWS_CA_BUNDLE"});
  if (bucket.certificates.empty()) bucket.certificates = profiles.get(profiles.chosen(), "ca_bundle");
  std::string chain = stated.option("chain");
  if (chain.empty() && !stated.option("profile").empty()) chain = "config";
  bucket.credentials =
      stated.uses_chain() || !chain.empty() ? aws_credentials(profiles, chain) : stated.source();
  HttpHeaders creating = {{"content-type", "application/octet-stream"}};
  if (const std::string key = stated.option("kms_key_id"); !key.empty())
    creating.insert(
        {{"x-amz-server-side-encryption", "aws:kms"}, {"x-amz-server-side-encryption-aws-kms-key-id", key}});
  return s3_service_of(std::move(bucket), std::move(creating), false);
}

ObjectService connect_google_as_s3(const std::string& root, const Secret& secret) {
  const std::string endpoint = stated_endpoint(secret);
  return s3_service_of({.name = std::string(UrlParts(root).authority),
                        .endpoint = endpoint.empty() ? "https://storage.googleapis.com" : endpoint,
                        .region = "auto",
                        .credentials = secret.source()},
                       {{"content-type", "application/octet-stream"}}, true);
}

}  // namespace thresher
