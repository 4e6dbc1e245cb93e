#include "stores/credentials/aws_signature.h"

#include <fmt/chrono.h>

#include "stores/http/crypto.h"

namespace thresher {

void sign_aws_request(HttpRequest& request, const Credentials& credentials, std::string_view region,
                      std::string_view service) {
  const auto hash = [](std::string_view bytes) { return to_hex_digits(digest_of("SHA256", bytes)); };
  const UrlParts url(request.url);
  const std::string time = fmt::format("{:%Y%m%dT%H%M%SZ}", fmt::gmtime(std::time(nullptr)));
  const std::string payload =
      request.headers.contains("content-md5") ? "UNSIGNED-PAYLOAD" : hash(request.body);
  request.headers["host"] = url.authority;
  request.headers["x-amz-date"] = time;
  request.headers["x-amz-content-sha256"] = payload;
  if (!credentials.token.empty()) request.headers["x-amz-security-token"] = credentials.token;

  std::string lines;
  std::string names;
  for (const auto& [name, value] : request.headers) {
    lines += fmt::format("{}:{}\n", name, value);
    names += (names.empty() ? "" : ";") + name;
  }
  // Every service but S3 escapes the path once more.
  const std::string path = service == "s3" ? std::string(url.path) : url_encode(url.path, "/");
  const std::string canonical =
      fmt::format("{}\n{}\n{}\n{}\n{}\n{}", request.method, path.empty() ? "/" : path,
                  encode_parameters(decode_parameters(url.query)), lines, names, payload);

  const std::string scope = fmt::format("{}/{}/{}/aws4_request", time.substr(0, 8), region, service);
  std::string key = "AWS4" + credentials.secret;
  for (const std::string_view part : split_trimmed(scope, '/')) key = hmac_sha256(key, part);
  const std::string signature = to_hex_digits(
      hmac_sha256(key, fmt::format("AWS4-HMAC-SHA256\n{}\n{}\n{}", time, scope, hash(canonical))));
  request.headers["authorization"] =
      fmt::format("AWS4-HMAC-SHA256 Credential={}/{}, SignedHeaders={}, Signature={}", credentials.key_id,
                  scope, names, signature);
  credentials.hide_in(request);
  request.secrets.push_back(signature);
}

}  // namespace thresher
