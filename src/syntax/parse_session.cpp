#include "base/error.h"
#include "base/names.h"
#include "syntax/grammar.h"

namespace thresher::syntax {

std::optional<Statement::Node> Grammar::session_statement() {
  if (tokens_.at_any({"set", "reset"})) return set(tokens_.take().text == "reset");
  if (tokens_.accept("prepare")) return prepare();
  if (tokens_.accept("execute")) return execute();
  if (tokens_.accept("deallocate", "prepare") || tokens_.accept("deallocate"))
    return Prepare{tokens_.take_name()};
  if (tokens_.at_any({"abort", "begin", "commit", "end", "rollback", "start"})) return transaction_control();
  if (tokens_.accept("use")) return Use{qualified_name()};
  if (tokens_.accept("attach")) return attach();
  if (tokens_.accept("force", "checkpoint") || tokens_.accept("checkpoint"))
    return Checkpoint{tokens_.at_name() ? tokens_.take_name() : Identifier()};
  if (!tokens_.accept("detach")) return std::nullopt;
  if (tokens_.at_name(1)) tokens_.accept("database");
  const bool if_exists = tokens_.accept("if", "exists");
  return Detach{tokens_.take_name(), if_exists};
}

Statement::Node Grammar::set(bool resets) {
  if (tokens_.at_name(1) && tokens_.accept("variable")) {
    SetVariable variable{tokens_.take_name()};
    if (resets) return variable;
    if (!tokens_.accept("=") && !tokens_.accept("to")) tokens_.fail_expecting("\"=\" or TO");
    variable.query = make_query(variable.name.offset, {.items = {{expression()}}});
    return variable;
  }
  const bool has_scope = tokens_.at_any({"global", "session"}) && tokens_.at_name(1);
  const bool is_global = has_scope && tokens_.take().text == "global";
  const size_t offset = tokens_.offset();
  if (tokens_.at_name(1)) tokens_.refuse("local", "SET LOCAL");
  const bool is_zone = tokens_.accept("time", "zone");
  Set set{is_zone ? Identifier{"TimeZone", offset} : tokens_.take_name(), std::nullopt, is_global};
  if (resets) return set;
  const bool is_schema = same_name(set.name.text, "schema");
  if (!is_zone && !tokens_.accept("=") && !tokens_.accept("to") && !is_schema)
    tokens_.fail_expecting("\"=\" or TO");
  if (!tokens_.accept("default")) setting_value(set);
  return set;
}

/// One token stands for its text, even if it is a name.
void Grammar::setting_value(Set& set) {
  const size_t length = tokens_.at("-") ? 2 : 1;
  const bool is_last = tokens_.peek(length).kind == Token::Kind::End || tokens_.at(";", length);
  if (!is_last || tokens_.peek(length - 1).kind == Token::Kind::Symbol) {
    set.query = make_query(set.name.offset, {.items = {{expression()}}});
    return;
  }
  const std::string sign = tokens_.accept("-") ? "-" : "";
  if (tokens_.at_end()) tokens_.fail_expecting("a value");
  set.value = sign + tokens_.take().text;
}

Prepare Grammar::prepare() {
  Identifier name = tokens_.take_name();
  tokens_.expect("as");
  if (tokens_.at_any({"prepare", "execute", "deallocate"}))
    tokens_.fail_expecting("a statement that can be prepared");
  return {std::move(name), std::make_shared<const Statement>(statement())};
}

Execute Grammar::execute() {
  Execute execute{tokens_.take_name()};
  if (!tokens_.accept("(")) return execute;
  size_t position = 0;
  execute.arguments = list_until(")", [&] {
    const bool is_named = tokens_.at_any({":=", "=>"}, 1);
    std::string name = is_named ? fold_case(tokens_.take_label().text) : std::to_string(++position);
    if (is_named) tokens_.take();
    return SelectItem{expression(), std::move(name)};
  });
  return execute;
}

TransactionControl Grammar::transaction_control() {
  using enum TransactionControl::Kind;
  const std::string verb = tokens_.take().text;
  if (!tokens_.accept("transaction")) tokens_.accept("work");
  if (verb == "commit" || verb == "end") return {Commit};
  if (verb == "rollback" || verb == "abort") {
    tokens_.refuse("to", "savepoints");
    return {Rollback};
  }
  tokens_.refuse("isolation", "a choice of isolation level; every transaction has snapshot isolation");
  return {!tokens_.accept("read", "write") && tokens_.accept("read", "only") ? BeginReadOnly : Begin};
}

Attach Grammar::attach() {
  Attach attach;
  if (tokens_.accept("or", "replace")) attach.on_conflict = OnConflict::Replace;
  tokens_.accept("database");
  if (attach.on_conflict == OnConflict::Fail && tokens_.accept("if", "not")) {
    tokens_.expect("exists");
    attach.on_conflict = OnConflict::Ignore;
  }
  tokens_.accept("database");
  if (tokens_.peek().kind != Token::Kind::String) tokens_.fail_expecting("a path in single quotes");
  attach.path.offset = tokens_.offset();
  attach.path.text = tokens_.take().text;
  if (tokens_.accept("as")) attach.name = tokens_.take_name();
  if (!tokens_.accept("(")) return attach;
  do {
    const Identifier label = tokens_.take_label();
    const Identifier option{fold_case(label.text), label.offset};
    const bool has_value = !tokens_.at_end() && !tokens_.at_any({",", ")"});
    if (option.text != "read_only" && option.text != "read_write" && option.text != "type") {
      attach.options.push_back(
          {option,
           {has_value ? secret_value()
                      : make_expression(option.offset, Literal{Literal::Kind::String, "true"})}});
      continue;
    }
    const std::string value = has_value ? fold_case(tokens_.take().text) : "true";
    if (option.text == "type" && (value == "thresher" || value == "delta" || value == "iceberg")) {
      attach.type = value;
    } else if (option.text != "type" &&
               (value == "true" || value == "false" || value == "1" || value == "0")) {
      attach.is_read_only = (value == "true" || value == "1") == (option.text == "read_only");
    } else {
      fail_at(option.offset, ErrorKind::NotImplemented,
              "Not supported: {} {} in ATTACH, which takes READ_ONLY, and the types delta and iceberg",
              upper_case(option.text), value);
    }
  } while (tokens_.accept(","));
  tokens_.expect(")");
  if (attach.type != "iceberg" && !attach.options.empty()) {
    const Identifier& option = attach.options[0].name;
    fail_at(option.offset, ErrorKind::NotImplemented, "Not supported: {} in ATTACH, which takes READ_ONLY",
            upper_case(option.text));
  }
  return attach;
}

}  // namespace thresher::syntax
