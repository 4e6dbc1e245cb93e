#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "api/cursor.h"
#include "api/settings.h"
#include "plan/catalog.h"

namespace thresher {

class MemoryBudget;
class Scheduler;

/// A parsed statement, and the text that its errors point into.
struct Statement {
  std::shared_ptr<const std::string> sql;
  syntax::Statement tree;

  /// Whether it is a query or an EXPLAIN, and so changes nothing.
  bool gives_rows() const {
    return std::holds_alternative<syntax::QueryPtr>(tree) || std::holds_alternative<syntax::Explain>(tree);
  }
};

/// Parses statements separated by semicolons.
std::vector<Statement> parse_statements(std::string sql);

/// An in-memory database with its settings and its pool of threads. Thread-safe. A statement that raises an
/// `Error` changes nothing, and a running query sees its tables as they were when it started.
class Database {
 public:
  explicit Database(InterruptCheck check = {});

  /// Starts a query; runs any other statement to its end.
  Cursor execute(const Statement& statement);
  /// Runs a statement to its end and drops its rows.
  void run(const Statement& statement);
  /// The columns of a statement that gives rows. Raises if it does not bind.
  std::vector<Field> describe(const Statement& statement) const;

  /// As SET does, or RESET without a value.
  void set(std::string_view name, const std::optional<std::string>& value);
  /// Makes the source readable under its name, in place of any view of that name.
  void register_source(TableSourcePtr source);
  void unregister_source(const std::string& name);

  /// Makes every unfinished query end with an Interrupted error.
  void interrupt();

  /// The bytes that its tables, queries and unread results hold.
  struct Usage {
    size_t memory;
    size_t disk;
  };
  Usage usage() const;

 private:
  struct PreparedPlan {
    Plan plan;
    ExecutionOptions options;
    std::vector<PassTime> pass_times;
  };

  Settings settings();
  PreparedPlan prepare(Plan plan);
  std::shared_ptr<Query> launch(PreparedPlan prepared);
  Cursor start(Plan plan);

  Cursor perform(const syntax::QueryPtr& query);
  Cursor perform(const syntax::Explain& explain);
  Cursor perform(const syntax::CreateTable& create);
  Cursor perform(const syntax::CreateFromQuery& create);
  Cursor perform(const syntax::Insert& insert);
  Cursor perform(const syntax::Drop& drop);
  Cursor perform(const syntax::Set& set);
  TableSourcePtr table_to_write(const syntax::Identifier& name) const;

  const InterruptCheck check_;
  const std::shared_ptr<MemoryBudget> budget_;
  Catalog catalog_;

  /// Guards the members below.
  std::mutex mutex_;
  Settings settings_;
  /// Started by the first query that needs this many threads.
  std::shared_ptr<Scheduler> scheduler_;
  std::vector<std::weak_ptr<Query>> queries_;
};

}  // namespace thresher
