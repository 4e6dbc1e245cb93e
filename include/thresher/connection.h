#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include <cstdint>
#include <string>
#include "thresher/parameter.h"
#include "thresher/result.h"

namespace thresher {

class PreparedStatement;

/// A session on a database. It has its own settings, temporary objects, transaction and
/// interrupts. Any number of threads may call it at once, and they then share its transaction, if one is
/// open. Copies refer to the same session, which lasts until the last is destroyed; the database lasts as
/// long as any session.
class [[gnu::visibility("default")]] Connection {
 public:
  enum class Access : uint8_t { ReadWrite, ReadOnly };

  /// Opens a new, empty database in memory, with a worker for each processor that it may use. `SET threads =
  /// n` changes that.
  Connection();
  /// Opens a database file, which is created if it is missing and may be written. Connections that open one
  /// file in the same way are sessions of one database.
  explicit Connection(const std::string& path, Access access = Access::ReadWrite);

  /// Opens another session on the same database.
  Connection session() const;

  /// Runs statements separated by semicolons, and returns the last one's result; if that is a query, once it
  /// has started. A statement that raises an `Error` changes nothing, and those after it do not run. A query
  /// sees its tables as they were when it started. Outside `BEGIN`, each statement commits as it ends.
  Result execute(std::string_view sql);
  /// The same, with values for exactly the last statement's parameters.
  Result execute(std::string_view sql, const std::vector<Parameter>& parameters);

  /// Parses one statement, to be run any number of times. Its names are looked up at each run.
  PreparedStatement prepare(std::string_view sql) const;

  /// Makes a stream of struct arrays readable as the temporary view `name`, in place of any other. Reads the
  /// stream to its end now and releases it, even on an error. The arrays are not copied: they are released,
  /// on any thread, once neither the view nor a result needs them.
  void register_stream(std::string_view name, ArrowArrayStream& stream);
  /// Lets go of the data that is registered as `name`, if any.
  void unregister(std::string_view name);

  /// Makes every unfinished statement of this session raise an Interrupted error.
  void interrupt();

 private:
  struct State;

  explicit Connection(std::shared_ptr<State> state);

  std::shared_ptr<State> state_;
};

/// A parsed statement of one session, which it keeps alive. Any number of threads may run it at once.
class [[gnu::visibility("default")]] PreparedStatement {
 public:
  /// The names of its parameters, in lower case and in no order. That of `$1`, and of the first `?`, is "1".
  std::vector<std::string> parameter_names() const;

  /// Runs it as `Connection::execute` would.
  Result execute(const std::vector<Parameter>& parameters = {}) const;

 private:
  friend class Connection;
  struct State;

  explicit PreparedStatement(std::shared_ptr<const State> state);

  std::shared_ptr<const State> state_;
};

}  // namespace thresher
