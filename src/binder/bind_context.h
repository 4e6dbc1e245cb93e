#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include <atomic>
#include "binder/dialect.h"
#include "plan/plan_node.h"

namespace thresher {

namespace lake {
class OpenTables;
}

class CatalogView;
class OpenFiles;
class SequenceUses;
struct HostFunction;
struct SuppliedTable;

using BoxedRows = std::vector<std::vector<Value>>;

/// The values of parameters, by case-folded name. The name of `$1`, and of the first `?`, is "1".
using Parameters = std::map<std::string, Value>;

/// The functions that the host program has registered, by case-folded name.
using HostFunctions = std::map<std::string, std::shared_ptr<const HostFunction>>;

/// Asked for a table or a function that the database lacks. Python looks among its caller's variables. It is
/// called on the thread that runs the statement, and returns null for a name that it does not know either.
class HostNames {
 public:
  virtual ~HostNames() = default;
  virtual std::shared_ptr<const SuppliedTable> find_table(const std::string& name) = 0;
  virtual std::shared_ptr<const HostFunction> find_function(const std::string& name) = 0;
};

/// What SQL can ask of its session.
struct SessionValues {
  /// Those of SET VARIABLE. They also stand in for parameters that are given no value.
  const Parameters& variables;
  /// By name. Raises for one that is unknown.
  std::function<Value(const std::string& name)> setting;
  std::vector<std::string> (*setting_names)();
  /// Empty if the statement was not parsed.
  std::string_view statement_text;
  /// 0 until `setseed` is called, and odd from then on.
  std::atomic<uint64_t>& random_seed;
};

/// What a statement is bound against.
struct BindContext {
  const CatalogView& catalog;
  const HostFunctions& functions;
  HostNames& host;
  Dialect dialect;
  /// When the statement began, in microseconds since 1970 in UTC.
  int64_t start_time = 0;
  /// Gives the rows of a small query that a plan depends on, such as the columns of a PIVOT.
  std::function<BoxedRows(Plan)> run;
  const Parameters& parameters;
  OpenFiles& files;
  lake::OpenTables& lake_tables;
  SequenceUses& sequences;
  const SessionValues& session;
};

}  // namespace thresher
