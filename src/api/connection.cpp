#include "thresher/connection.h"

#include "api/open_database.h"
#include "api/result_factory.h"
#include "api/session.h"
#include "base/error.h"
#include "base/names.h"
#include "formats/arrow/arrow_table.h"
#include "kernels/utf8.h"

namespace thresher {

namespace {

/// An integer gets the type that it would have as a literal.
struct ParameterValue {
  Value operator()(std::monostate /*null*/) const { return {}; }
  Value operator()(bool flag) const { return Value::boolean(flag); }
  Value operator()(int64_t number) const {
    return Value::integer(std::in_range<int32_t>(number) ? TypeId::Integer : TypeId::BigInt, number);
  }
  Value operator()(uint64_t number) const {
    return std::in_range<int64_t>(number) ? (*this)(static_cast<int64_t>(number))
                                          : Value::integer(TypeId::UBigInt, number);
  }
  Value operator()(double number) const { return Value::floating(TypeId::Double, number); }
  Value operator()(const std::string& text) const {
    if (!is_valid_utf8(text))
      fail(ErrorKind::InvalidInput, "A parameter's text is not UTF-8. Bytes go in a Parameter::Blob");
    return Value::string(text);
  }
  Value operator()(const Parameter::Blob& blob) const { return Value::string(blob.bytes, TypeId::Blob); }
};

Statement with_values(Statement statement, const std::vector<Parameter>& parameters) {
  size_t position = 0;
  for (const auto& [value, name] : parameters) {
    const std::string key = name.empty() ? std::to_string(++position) : fold_case(name);
    if (!statement.parameters.emplace(key, std::visit(ParameterValue(), value)).second)
      fail(ErrorKind::InvalidInput, "The parameter ${} is given twice", key);
  }
  return statement;
}

}  // namespace

struct Connection::State : Session {
  using Session::Session;
};

struct PreparedStatement::State {
  std::shared_ptr<Session> session;
  Statement statement;
};

Connection::Connection() : state_(std::make_shared<State>()) {}

Connection::Connection(const std::string& path, Access access)
    : state_(std::make_shared<State>(open_database({path, access == Access::ReadOnly}))) {}

Connection::Connection(std::shared_ptr<State> state) : state_(std::move(state)) {}

Connection Connection::session() const { return Connection(std::make_shared<State>(state_->database())); }

Result Connection::execute(std::string_view sql) { return execute(sql, {}); }

Result Connection::execute(std::string_view sql, const std::vector<Parameter>& parameters) {
  const InterruptScope interruptible(state_->interrupter().make_check());
  const std::vector<Statement> statements = parse_statements(std::string(sql));
  if (statements.empty()) fail(ErrorKind::Parser, "There is no statement to run");
  const Statement last = with_values(statements.back(), parameters);
  for (size_t i = 0; i + 1 < statements.size(); ++i) state_->run(statements[i]);
  return ResultFactory::make(state_->execute(last));
}

PreparedStatement Connection::prepare(std::string_view sql) const {
  const InterruptScope interruptible(state_->interrupter().make_check());
  std::vector<Statement> statements = parse_statements(std::string(sql));
  if (statements.size() != 1)
    fail(ErrorKind::Parser, "Only one statement can be prepared, not {}", statements.size());
  return PreparedStatement(
      std::make_shared<const PreparedStatement::State>(state_, std::move(statements[0])));
}

void Connection::register_stream(std::string_view name, ArrowArrayStream& stream) {
  state_->register_table(import_arrow_stream(std::string(name), &stream));
}

void Connection::unregister(std::string_view name) { state_->unregister_table(std::string(name)); }

void Connection::interrupt() { state_->interrupter().interrupt(); }

PreparedStatement::PreparedStatement(std::shared_ptr<const State> state) : state_(std::move(state)) {}

std::vector<std::string> PreparedStatement::parameter_names() const {
  const std::set<std::string>& names = state_->statement.tree->parameters;
  return {names.begin(), names.end()};
}

Result PreparedStatement::execute(const std::vector<Parameter>& parameters) const {
  return ResultFactory::make(state_->session->execute(with_values(state_->statement, parameters)));
}

}  // namespace thresher
