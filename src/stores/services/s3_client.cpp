#include "stores/services/s3_client.h"

#include <mutex>

#include "stores/credentials/aws_profiles.h"
#include "stores/credentials/aws_signature.h"
#include "stores/http/client.h"
#include "stores/http/crypto.h"
#include "stores/process.h"

namespace thresher {

namespace {

/// The regions that servers have named for their buckets.
class BucketRegions {
 public:
  std::string of(const S3Bucket& bucket) {
    const std::lock_guard lock(mutex_);
    const auto found = regions_.find({bucket.endpoint, bucket.name});
    return found != regions_.end() ? found->second : bucket.region;
  }
  void correct(const S3Bucket& bucket, std::string region) {
    const std::lock_guard lock(mutex_);
    regions_[{bucket.endpoint, bucket.name}] = std::move(region);
  }

 private:
  std::mutex mutex_;
  std::map<std::pair<std::string, std::string>, std::string> regions_;
};

Document s3_error_in(const HttpResponse& response) {
  std::optional<Document> answer =
      response.body.find("<Error") != std::string::npos ? Document::parse(response.body) : std::nullopt;
  return answer && answer->name == "Error" ? std::move(*answer) : Document();
}

/// A copy or a completion reports a failure in the body of a 200, since it sends its status early.
bool is_transient_s3_failure(const HttpResponse& response) {
  const std::string code = s3_error_in(response)["Code"].text;
  return code == "RequestTimeout" || code == "InternalError" || code == "SlowDown" || code == "BadDigest" ||
         code == "ConditionalRequestConflict";
}

}  // namespace

HttpResponse S3Client::send(const std::string& key, const UrlParameters& query, HttpRequest request) const {
  auto& regions = per_process<BucketRegions>();
  std::string region = regions.of(bucket_);
  request.certificates = bucket_.certificates;
  request.is_transient = is_transient_s3_failure;
  if (bucket_.requester_pays) request.headers["x-amz-request-payer"] = "requester";
  if (request.method == "PUT" && !request.body.empty())
    request.headers["content-md5"] = to_base64(digest_of("MD5", request.body));
  request.authorize = [&](HttpRequest& attempt) {
    const Credentials credentials = bucket_.credentials();
    if (!credentials.is_anonymous()) sign_aws_request(attempt, credentials, region, "s3");
  };
  for (bool is_corrected = false;; is_corrected = true) {
    request.url = with_query(url_of(key, region), query);
    HttpResponse response = send_request(request);
    if (is_corrected || response.status < 300 || response.status > 400) return response;
    std::string named = response.header("x-amz-bucket-region");
    if (named.empty()) named = s3_error_in(response)["Region"].text;
    if (named.empty() || named == region) return response;
    regions.correct(bucket_, region = named);
  }
}

HttpResponse S3Client::call(const std::string& key, const UrlParameters& query, HttpRequest request) const {
  HttpResponse response = send(key, query, std::move(request));
  if (!response.is_success() || !s3_error_in(response).name.empty()) raise(response);
  return response;
}

void S3Client::raise(const HttpResponse& response) const {
  const bool lacks_credentials = response.status == 403 && bucket_.credentials().is_anonymous();
  response.raise(lacks_credentials ? "No credentials were found: use CREATE SECRET, or set up the AWS tools"
                                   : "");
}

std::string S3Client::url_of(const std::string& key, const std::string& region) const {
  const std::string server =
      bucket_.endpoint.empty() ? "https://" + aws_host("s3", region) : bucket_.endpoint;
  if (!bucket_.is_virtual_host)
    return server + '/' + url_encode(bucket_.name) + (key.empty() ? "" : '/' + url_encode(key, "/"));
  const size_t host = server.find("://") + 3;
  return server.substr(0, host) + bucket_.name + '.' + server.substr(host) + '/' + url_encode(key, "/");
}

}  // namespace thresher
