#pragma once

#include "lake/tree.h"
#include "stores/stores.h"

namespace thresher::lake {

/// Sends the requests of Iceberg's REST API to one warehouse, as the options of ATTACH say. Thread-safe.
class RestClient {
 public:
  struct Request {
    std::string method = "GET";
    /// Below the warehouse's prefix, and escaped.
    std::string path;
    UrlParameters query;
    Tree body;
  };

  /// Asks for the warehouse's configuration. `options` are by their names in lower case.
  RestClient(const std::string& warehouse, SecretOptions options, const StoreAccess& access);

  /// Returns the answer whatever its status. Only a GET is repeated after a failure.
  HttpResponse send(const Request& request, const StoreAccess& access) const;
  /// Raises an IO error, or a Catalog error if the status says that the request had no effect.
  [[noreturn]] void raise(const HttpResponse& response, std::string_view action) const;
  /// The JSON of a success.
  Tree answer(const HttpResponse& response, std::string_view action) const;
  /// The items under `key` in all the pages of a listing.
  std::vector<Tree> list(Request request, std::string_view key, const StoreAccess& access) const;

  bool can_stage_tables() const { return can_stage_tables_; }

 private:
  std::string endpoint_;
  /// Empty, or with a slash at its end.
  std::string prefix_;
  std::function<void(HttpRequest&)> authorize_;
  bool wants_credentials_ = true;
  bool can_stage_tables_ = true;
};

/// Lends the stores the credentials that came with a table's metadata, for its location.
void lend_vended_credentials(Record loaded, Stores& stores);

}  // namespace thresher::lake
