#include "plan/serialize.h"

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "functions/aggregate_function.h"
#include "functions/scalar_function.h"
#include "plan/field_visitor.h"
#include "plan/host_function.h"
#include "plan/nodes.h"

namespace thresher {

namespace {

/// The format, stated once for both directions: each method writes its argument or reads into it.
class PlanCodec : public FieldVisitor {
 public:
  void plan(PlanPtr& root, std::vector<PlanColumn>& result, IdSource& ids) {
    node(root);
    list(result, [&](PlanColumn& item) { column(item); });
    plain(ids);
  }

  void number(uint64_t& value) override { plain(value); }

  void column(PlanColumn& column) override {
    plain(column.id);
    type(column.type);
    string(column.name);
  }

  void expression(ExprPtr& pointer) override {
    if (!presence(pointer != nullptr)) return;
    Expr expr = pointer ? *pointer : Expr{};
    scalar(expr.kind);
    type(expr.type);
    expressions(expr.children);
    if (expr.kind == ExprKind::Column) plain(expr.column);
    if (expr.kind == ExprKind::Compare) scalar(expr.comparison);
    if (expr.kind == ExprKind::Constant) value(expr.value);
    if (expr.kind == ExprKind::Call) function(expr.function);
    if (expr.kind == ExprKind::Cast || expr.kind == ExprKind::TryCast) zone(expr.zone);
    expression(expr.body);
    if (!pointer) pointer = std::make_shared<const Expr>(std::move(expr));
  }

  void aggregate(std::shared_ptr<const AggregateFunction>& function) override {
    std::string name = function ? function->name : "";
    std::vector<LogicalType> types = function ? function->argument_types : std::vector<LogicalType>();
    string(name);
    list(types, [&](LogicalType& item) { type(item); });
    if (!function) function = bind_aggregate_function(name, std::move(types));
  }

 protected:
  virtual void bytes(void* data, size_t size) = 0;
  /// The host's function of that name. A writer is given it, and a reader looks it up.
  virtual HostFunctionPtr host_function(const std::string& name, HostFunctionPtr known) = 0;

 private:
  template <typename T>
  void plain(T& value) {
    bytes(&value, sizeof(T));
  }

  bool presence(bool present) {
    plain(present);
    return present;
  }

  void string(std::string& text) {
    size_t size = text.size();
    plain(size);
    text.resize(size);
    bytes(text.data(), size);
  }

  void zone(TimeZone& zone) {
    std::string name(zone.name());
    string(name);
    zone = TimeZone::named(name);
  }

  void type(LogicalType& whole) {
    TypeId id = whole.id();
    int precision = whole.precision();
    int scale = whole.scale();
    std::vector<Field> children(whole.children().begin(), whole.children().end());
    std::vector<std::string> labels(whole.labels().begin(), whole.labels().end());
    ArrowForm form = whole.arrow_form();
    scalar(id);
    plain(precision);
    plain(scale);
    list(children, [&](Field& child) {
      string(child.name);
      type(child.type);
    });
    list(labels, [&](std::string& label) { string(label); });
    for (std::string* text : {&form.format, &form.extension_name, &form.extension_metadata}) string(*text);
    plain(form.is_required);
    plain(form.has_sorted_keys);
    whole = id == TypeId::Decimal       ? LogicalType::decimal(precision, scale)
            : id == TypeId::WideDecimal ? LogicalType::wide_decimal(precision, scale)
            : id == TypeId::Duration    ? LogicalType::duration(scale)
            : id == TypeId::Enum        ? LogicalType::enumeration(std::move(labels))
                                        : id;
    whole = whole.with_children(std::move(children)).with_arrow_form(std::move(form));
  }

  void value(Value& value) {
    LogicalType of = value.type();
    type(of);
    const bool known = !value.is_null();
    if (!presence(known)) {
      value = Value(of);
    } else if (of.is_string()) {
      std::string text = known ? value.as_string() : "";
      string(text);
      value = Value::string(std::move(text), of);
    } else if (of.is_floating()) {
      double number = known ? value.as_double() : 0;
      plain(number);
      value = Value::floating(of, number);
    } else if (of.is_stored_as_integer()) {
      Int128 number = known ? value.as_integer() : 0;
      plain(number);
      value = Value::integer(of, number);
    } else if (of.is_nested()) {
      std::vector<Value> children = known ? value.children() : std::vector<Value>();
      size_t member = known ? value.union_member() : 0;
      list(children, [&](Value& child) { this->value(child); });
      scalar(member);
      value = of.id() == TypeId::Union ? Value::member(of, member, children[0])
                                       : Value::nested(of, std::move(children));
    } else if (of.id() == TypeId::IntervalNs) {
      NanoInterval interval = known ? value.as_nano_interval() : NanoInterval{};
      plain(interval);
      value = Value::interval(interval).with_type(of);
    } else {
      Interval interval = known ? value.as_interval() : Interval{};
      plain(interval);
      value = Value::interval(interval).with_type(of);
    }
  }

  void function(std::shared_ptr<const ScalarFunction>& function) {
    std::string name = function ? function->name : "";
    std::vector<Argument> arguments = function ? function->arguments : std::vector<Argument>();
    string(name);
    list(arguments, [&](Argument& argument) {
      type(argument.type);
      plain(argument.is_literal);
      string(argument.name);
      if (presence(argument.constant.has_value()))
        value(argument.constant ? *argument.constant : argument.constant.emplace());
    });
    if (HostFunctionPtr host = function ? host_of(*function) : nullptr; presence(host != nullptr)) {
      host = host_function(name, host);
      std::vector<LogicalType> types;
      for (const Argument& argument : arguments) types.push_back(argument.type);
      function = bind_host_function(host, types);
      return;
    }
    StatementClock clock = function ? function->clock : StatementClock();
    zone(clock.zone);
    plain(clock.now);
    const ClockScope scope(clock);
    if (!function) function = bind_scalar_function(name, std::move(arguments));
  }

  void node(PlanPtr& pointer) {
    NodeKind kind = pointer ? pointer->kind : NodeKind{};
    scalar(kind);
    if (!pointer) pointer = make_blank_node(kind);
    plain(pointer->estimated_rows);
    pointer->describe(*this);
    list(pointer->inputs, [&](PlanPtr& input) { node(input); });
  }
};

class PlanWriter final : public PlanCodec {
 public:
  void source(std::shared_ptr<const TableSource>& source) override {
    size_t place = written.sources.size();
    written.sources.push_back(source);
    scalar(place);
  }

  SerializedPlan written;

 private:
  void bytes(void* data, size_t size) override { written.bytes.append(static_cast<const char*>(data), size); }
  HostFunctionPtr host_function(const std::string& name, HostFunctionPtr known) override {
    return written.functions[name] = known;
  }
};

class PlanReader final : public PlanCodec {
 public:
  explicit PlanReader(const SerializedPlan& serialized) : serialized_(serialized), rest_(serialized.bytes) {}

  void source(std::shared_ptr<const TableSource>& source) override {
    size_t place = 0;
    scalar(place);
    source = serialized_.sources.at(place);
  }

 private:
  void bytes(void* data, size_t size) override {
    if (size > rest_.size())
      fail(ErrorKind::Internal, "a serialized plan ends {} bytes early", size - rest_.size());
    std::memcpy(data, rest_.data(), size);
    rest_.remove_prefix(size);
  }

  HostFunctionPtr host_function(const std::string& name, HostFunctionPtr /*known*/) override {
    return serialized_.functions.at(name);
  }

  const SerializedPlan& serialized_;
  std::string_view rest_;
};

}  // namespace

SerializedPlan serialize_plan(const Plan& plan) {
  auto& unchanged = const_cast<Plan&>(plan);
  PlanWriter writer;
  writer.plan(unchanged.root, unchanged.result, unchanged.ids);
  return std::move(writer.written);
}

Plan deserialize_plan(const SerializedPlan& serialized) {
  Plan plan;
  PlanReader(serialized).plan(plan.root, plan.result, plan.ids);
  return plan;
}

}  // namespace thresher
