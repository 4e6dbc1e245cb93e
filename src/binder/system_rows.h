#pragma once

#include "binder/statement_context.h"

namespace thresher {

/// Collects the rows of a table function that lists something about the database.
class SystemRows {
 public:
  /// A value that is cast to its column's type. The default is NULL.
  struct Cell {
    Cell() = default;
    Cell(Value boxed) : value(std::move(boxed)) {}
    Cell(std::string text) : value(Value::string(std::move(text))) {}
    Cell(std::string_view text) : Cell(std::string(text)) {}
    Cell(const char* text) : Cell(std::string(text)) {}
    Cell(bool flag) : value(Value::boolean(flag)) {}
    Cell(std::integral auto number) : value(Value::integer(TypeId::HugeInt, number)) {}
    template <typename T>
    Cell(const std::optional<T>& maybe) : value(maybe ? Cell(*maybe).value : Value()) {}
    template <typename T>
    Cell(const std::vector<T>& items) {
      std::vector<Value> values;
      for (const T& item : items) values.push_back(Cell(item).value);
      value = Value::nested(LogicalType::list(Cell(T()).value.type()), std::move(values));
    }

    Value value;
  };

  /// Takes the columns as CREATE TABLE does.
  SystemRows(std::string_view columns, StatementContext& statement);

  /// A row may stop short of the last columns, which are then NULL.
  void add(std::initializer_list<Cell> row);
  /// Adds more cells to the last row.
  void extend(std::initializer_list<Cell> cells);
  BoundQuery finish() const;

 private:
  StatementContext& statement_;
  std::vector<Field> fields_;
  BoxedRows rows_;
};

/// Raises unless the call has none.
void refuse_arguments(const syntax::Call& call);

}  // namespace thresher
