#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "thresher/arrow_c.h"
#include "thresher/error.h"

namespace thresher {

/// The rows of a statement. A query computes them as they are read, a bounded way ahead, and destroying the
/// result stops it. One thread uses a result at a time. It may outlive its connection, and what it hands out
/// may outlive it. A result that has been moved from can only be assigned to or destroyed.
class [[gnu::visibility("default")]] Result {
 public:
  struct Column {
    std::string name;
    /// As SQL spells it: "DECIMAL(15,2)", "VARCHAR[]".
    std::string type;
  };

  Result(Result&& other) noexcept;
  Result& operator=(Result&& other) noexcept;
  ~Result();

  std::vector<Column> columns() const;
  /// The type of the arrays that `next` gives: a struct with a child for each column.
  Owned<ArrowSchema> schema() const;

  /// Waits for the next rows, at least one; nothing at the end. Raises the query's `Error`, on every later
  /// call too.
  std::optional<Owned<ArrowArray>> next();
  /// The rows that are left, for any consumer of Arrow streams. Only an error's message passes through one.
  Owned<ArrowArrayStream> to_stream() &&;

 private:
  friend struct ResultFactory;
  struct State;

  explicit Result(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace thresher
