#include "lake/iceberg/rest_catalog.h"

#include <algorithm>

#include "lake/iceberg/iceberg_home.h"
#include "lake/iceberg/rest_client.h"

namespace thresher::lake {

namespace {

using RestClientPtr = std::shared_ptr<const RestClient>;

constexpr int kNotFound = 404;
constexpr int kConflict = 409;

std::string path_segment(const std::string& name) {
  if (name.empty() || name == "." || name == "..")
    fail(ErrorKind::Catalog, "\"{}\" cannot be a name in a catalog", name);
  return url_encode(name);
}

std::string namespace_path(std::string schema) {
  std::ranges::replace(schema, '.', '\x1F');
  return "namespaces/" + path_segment(schema);
}

/// The updates that make a table from nothing.
std::vector<Tree> creating_updates(const Tree& table) {
  const auto update = [](const char* action, const char* key, const Tree& value) {
    return Tree::object({{"action", action}, {key, value}});
  };
  const auto only = [&](const char* list) {
    expect(table[list].items().size() == 1, "the catalog has staged a table with a history");
    return table[list].items()[0];
  };
  return {update("assign-uuid", "uuid", table["table-uuid"]),
          update("upgrade-format-version", "format-version", table["format-version"]),
          update("add-schema", "schema", only("schemas")),
          update("set-current-schema", "schema-id", -1),
          update("add-spec", "spec", only("partition-specs")),
          update("set-default-spec", "spec-id", -1),
          update("add-sort-order", "sort-order", only("sort-orders")),
          update("set-default-sort-order", "sort-order-id", -1),
          update("set-location", "location", table["location"]),
          update("set-properties", "updates", table["properties"] ? table["properties"] : Tree::object({}))};
}

class RestTable final : public IcebergHome {
 public:
  RestTable(RestClientPtr client, const std::string& catalog, const std::string& schema,
            const std::string& table)
      : IcebergHome(fmt::format("{}.{}.{}", catalog, schema, table)),
        client_(std::move(client)),
        table_(table),
        tables_path_(namespace_path(schema) + "/tables"),
        path_(tables_path_ + '/' + path_segment(table)) {}

  std::optional<SnapshotRequest> locate(FileAccess& access) const override {
    const HttpResponse response = send({.path = path_}, access);
    if (response.status == kNotFound) return std::nullopt;
    return loaded(response, "load the table " + name, access);
  }

  SnapshotRequest stage(const Tree& creation, FileAccess& access) const override {
    Tree body = creation;
    body.member("name") = table_;
    body.member("stage-create") = client_->can_stage_tables();
    return loaded(send({"POST", tables_path_, {}, std::move(body)}, access), "create the table " + name,
                  access);
  }

  bool commit(const IcebergCommit& change, FileAccess& access) const override {
    Tree body = Tree::object({{"requirements", change.requirements}, {"updates", change.updates}});
    if (change.is_first && client_->can_stage_tables()) {
      std::vector<Tree> updates = creating_updates(Tree::parse(change.base.metadata));
      std::ranges::copy(change.updates.items(), std::back_inserter(updates));
      body.member("requirements") = Tree::array({Tree::object({{"type", "assert-create"}})});
      body.member("updates") = Tree::array(std::move(updates));
    }
    if (body["updates"].items().empty()) return true;
    const HttpResponse response = send({"POST", path_, {}, std::move(body)}, access);
    if (response.is_success()) return true;
    if (response.status != kConflict) client_->raise(response, "commit to " + name);
    // Something on the way may have sent the request twice.
    return change.snapshot && has_snapshot(*change.snapshot, access);
  }

  bool drop(FileAccess& access) const override {
    const HttpResponse response = send({"DELETE", path_}, access);
    if (!response.is_success() && response.status != kNotFound)
      client_->raise(response, "drop the table " + name);
    return response.is_success();
  }

 private:
  HttpResponse send(const RestClient::Request& request, FileAccess& access) const {
    return client_->send(request, access.stores().access());
  }

  SnapshotRequest loaded(const HttpResponse& response, std::string_view action, FileAccess& access) const {
    if (!response.is_success()) client_->raise(response, action);
    JsonReader reader;
    const Record answer = parse_record(reader, response.body);
    lend_vended_credentials(answer, access.stores());
    return {.path = name,
            .metadata_path = std::string(answer["metadata-location"].text()),
            .metadata = answer.at("metadata").json()};
  }

  bool has_snapshot(int64_t id, FileAccess& access) const {
    const HttpResponse response = send({.path = path_}, access);
    if (response.status == kNotFound) return false;
    const Tree snapshots = Tree::parse(response.require_success().body)["metadata"]["snapshots"];
    return std::ranges::any_of(snapshots.items(),
                               [&](const Tree& each) { return each["snapshot-id"].integer() == id; });
  }

  const RestClientPtr client_;
  const std::string table_;
  const std::string tables_path_;
  const std::string path_;
};

class RestCatalog final : public TableCatalog {
 public:
  RestCatalog(RestClientPtr client, std::string name) : client_(std::move(client)), name_(std::move(name)) {}

  TableHomePtr table(const std::string& schema, const std::string& name) const override {
    return std::make_shared<RestTable>(client_, name_, schema, name);
  }

  std::vector<std::string> schemas(FileAccess& access) const override {
    std::vector<std::string> names;
    for (const Tree& levels : client_->list({.path = "namespaces"}, "namespaces", access.stores().access())) {
      std::string& name = names.emplace_back();
      for (const Tree& level : levels.items()) name += (name.empty() ? "" : ".") + std::string(level.text());
    }
    return names;
  }

  std::vector<std::string> tables(const std::string& schema, FileAccess& access) const override {
    std::vector<std::string> names;
    for (const Tree& table :
         client_->list({.path = namespace_path(schema) + "/tables"}, "identifiers", access.stores().access()))
      names.emplace_back(table["name"].text());
    return names;
  }

  bool create_schema(const std::string& schema, FileAccess& access) const override {
    const std::vector<std::string_view> levels = split_trimmed(schema, '.');
    const Tree body = Tree::object({{"namespace", Tree::array({levels.begin(), levels.end()})}});
    const HttpResponse response = client_->send({"POST", "namespaces", {}, body}, access.stores().access());
    if (!response.is_success() && response.status != kConflict)
      client_->raise(response, "create the schema " + schema);
    return response.is_success();
  }

  bool drop_schema(const std::string& schema, FileAccess& access) const override {
    const HttpResponse response = client_->send({"DELETE", namespace_path(schema)}, access.stores().access());
    if (!response.is_success() && response.status != kNotFound)
      client_->raise(response, "drop the schema " + schema);
    return response.is_success();
  }

 private:
  const RestClientPtr client_;
  const std::string name_;
};

}  // namespace

std::shared_ptr<TableCatalog> make_rest_catalog(const std::string& warehouse, const std::string& name,
                                                SecretOptions options, const StoreAccess& access) {
  return naming_table(name, [&] {
    return std::make_shared<RestCatalog>(std::make_shared<RestClient>(warehouse, std::move(options), access),
                                         name);
  });
}

}  // namespace thresher::lake
