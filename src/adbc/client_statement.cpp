#include "adbc/client_statement.h"

#include <algorithm>

#include "base/error.h"
#include "base/names.h"
#include "formats/arrow/arrow_table.h"
#include "plan/supplied_table.h"
#include "stores/store.h"

namespace thresher::adbc {

namespace {

/// Supplies the bound rows under their own name, which no table has.
class BoundRows final : public HostNames {
 public:
  explicit BoundRows(TablePtr rows) : rows_(std::move(rows)) {}

  std::shared_ptr<const SuppliedTable> find_table(const std::string& name) override {
    if (name != rows_->name()) return nullptr;
    return std::make_shared<SuppliedTable>(SuppliedTable{.fields = rows_->fields(), .table = rows_});
  }
  std::shared_ptr<const HostFunction> find_function(const std::string& /*name*/) override { return nullptr; }

 private:
  TablePtr rows_;
};

/// Those of `$1` and `?` in their order, or else the names in alphabetical order.
std::vector<std::string> parameter_names(const Statement& statement) {
  std::vector<std::string> names(statement.tree->parameters.begin(), statement.tree->parameters.end());
  if (statement.tree->parameters.contains("1"))
    std::ranges::sort(names, {}, [](const std::string& name) { return std::pair(name.size(), name); });
  return names;
}

}  // namespace

void ClientStatement::set_sql(const std::string& sql) {
  statements_.clear();
  ingest_.table.clear();
  statements_ = parse_statements(sql);
  if (statements_.empty()) fail(ErrorKind::Parser, "There is no statement to run");
}

void ClientStatement::set_option(std::string_view key, const std::string& value) {
  if (key == "adbc.ingest.target_table") {
    ingest_.table = value;
    statements_.clear();
  } else if (key == "adbc.ingest.target_db_schema") {
    ingest_.schema = value;
  } else if (key == "adbc.ingest.target_catalog") {
    ingest_.catalog = value;
  } else if (key == "adbc.ingest.temporary") {
    ingest_.is_temporary = flag_option(key, value);
  } else if (key == "adbc.ingest.mode") {
    const std::string mode = value.substr(value.rfind('.') + 1);
    if (mode != "create" && mode != "append" && mode != "replace" && mode != "create_append")
      fail(ErrorKind::InvalidInput, "There is no ingest mode '{}'", value);
    ingest_.mode = mode;
  } else if (key != "adbc.statement.bind_by_name") {
    fail(ErrorKind::NotImplemented, "Not supported: the statement option {}", key);
  }
}

void ClientStatement::bind(ArrowArrayStream* rows) {
  bound_.reset();
  bound_ = import_arrow_stream("bound_" + unique_name(), rows);
}

const Statement& ClientStatement::last_statement() const {
  if (statements_.empty()) throw Misuse(Status::InvalidState, "The statement has no SQL");
  return statements_.back();
}

std::vector<Field> ClientStatement::parameter_fields() const {
  std::vector<Field> fields;
  for (const std::string& name : parameter_names(last_statement())) fields.push_back({name, TypeId::Null});
  return fields;
}

void ClientStatement::for_each_binding(const TablePtr& rows,
                                       const std::function<bool(const Statement&)>& run) {
  Statement statement = last_statement();
  if (!rows) {
    run(statement);
    return;
  }
  const bool is_by_name = !statement.tree->parameters.empty() && !statement.tree->parameters.contains("1");
  BoundRows host(rows);
  Cursor values = client_.execute("FROM " + rows->name(), {}, &host);
  while (const std::optional<Batch> batch = values.next()) {
    for (size_t row = 0; row < batch->row_count; ++row) {
      for (size_t i = 0; i < batch->columns.size(); ++i) {
        statement.parameters[is_by_name ? fold_case(rows->fields()[i].name) : std::to_string(i + 1)] =
            batch->columns[i].value_at(row);
      }
      if (!run(statement)) return;
    }
  }
}

std::vector<Field> ClientStatement::result_fields() {
  std::vector<Field> fields;
  if (!last_statement().query()) fail(ErrorKind::NotImplemented, "Not supported: the schema of a write");
  for_each_binding(bound_, [&](Statement statement) {
    for (const std::string& name : statement.tree->parameters) statement.parameters.try_emplace(name);
    fields = client_.session().check(statement, false).fields;
    return false;
  });
  return fields;
}

Cursor ClientStatement::execute() {
  const TablePtr rows = std::exchange(bound_, nullptr);
  const InterruptScope interruptible(client_.session().interrupter().make_check());
  if (!ingest_.table.empty()) return ingest(rows);
  for (size_t i = 0; i + 1 < statements_.size(); ++i) discard(client_.execute(statements_[i]));

  // The last run streams. The rows of those before it are kept, and their counts are added up.
  std::optional<Cursor> result;
  std::vector<Batch> earlier;
  uint64_t count = 0;
  size_t runs = 0;
  const auto drain = [&] {
    while (std::optional<Batch> batch = result->next()) {
      if (result->kind() == Cursor::Kind::Status) count += batch->columns[0].at<int64_t>(0);
      if (result->kind() != Cursor::Kind::Status) earlier.push_back(std::move(*batch));
    }
  };
  for_each_binding(rows, [&](const Statement& statement) {
    if (runs++ > 0) drain();
    Cursor next = client_.execute(statement);
    if (result && next.fields() != result->fields())
      fail(ErrorKind::InvalidInput, "The rows of parameters give results with different columns");
    result = std::move(next);
    return true;
  });
  if (runs <= 1) return result ? std::move(*result) : Cursor::counted(0);
  drain();
  if (result->kind() == Cursor::Kind::Status) return Cursor::counted(count);
  Cursor all(Cursor::Kind::Rows, result->fields(), {});
  for (Batch& batch : earlier) all.append(std::move(batch));
  return all;
}

Cursor ClientStatement::ingest(const TablePtr& rows) {
  if (!rows) throw Misuse(Status::InvalidState, "There are no bound rows to ingest");
  BoundRows host(rows);
  const std::string table = ingest_.is_temporary
                                ? table_to_sql(kTemporaryCatalog, "main", ingest_.table)
                                : table_to_sql(ingest_.catalog, ingest_.schema, ingest_.table);
  const auto run = [&](const std::string& start) {
    return client_.execute(fmt::format("{} FROM {}", start, rows->name()), {}, &host);
  };
  const std::string_view kind = ingest_.is_temporary ? "TEMPORARY TABLE" : "TABLE";
  if (ingest_.mode == "create") return run(fmt::format("CREATE {} {} AS", kind, table));
  if (ingest_.mode == "replace") return run(fmt::format("CREATE OR REPLACE {} {} AS", kind, table));
  if (ingest_.mode == "create_append") {
    discard(client_.execute(
        fmt::format("CREATE {} IF NOT EXISTS {} AS FROM {} LIMIT 0", kind, table, rows->name()), {}, &host));
  }
  return run(fmt::format("INSERT INTO {} BY NAME", table));
}

}  // namespace thresher::adbc
