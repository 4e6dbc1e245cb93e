#include "binder/sequence_uses.h"

#include "base/error.h"
#include "functions/scalar_function.h"

namespace thresher {

struct SequenceUses::Use {
  FoundEntry sequence;
  bool writes = false;
  /// Null until it is started.
  std::shared_ptr<SequenceCounter> counter;

  const std::string& name() const { return sequence.entry->name; }

  /// Its version in the snapshot, or null if that has another sequence or none.
  EntryPtr version_in(const CatalogSnapshot& snapshot) const {
    EntryPtr entry = find_entry(snapshot, sequence.schema.key_of(Namespace::Sequence, name()));
    return entry && entry->as<SequenceEntry>()->id == sequence.entry->as<SequenceEntry>()->id ? entry
                                                                                              : nullptr;
  }

  void evaluate(std::span<const Vector> arguments, std::span<int64_t> values) const {
    if (!counter) fail(ErrorKind::Binder, "A sequence cannot be used where a constant is needed");
    if (!writes) return std::fill(values.begin(), values.end(), last_value());
    if (arguments.size() == 1) return counter->take(values, name());
    for (size_t row = 0; row < values.size(); ++row) {
      values[row] = arguments[1].at<int64_t>(row);
      counter->set(values[row], arguments.size() == 2 || arguments[2].at<uint8_t>(row) != 0, name());
    }
  }

  int64_t last_value() const {
    const SequencePosition position = counter->position();
    if (!position.is_used)
      fail(ErrorKind::InvalidInput, "The sequence \"{}\" has given no value yet", name());
    return position.value;
  }
};

ExprPtr SequenceUses::bind(const std::string& function, const FoundEntry& sequence, ExprList arguments) {
  const auto use = std::make_shared<Use>(Use{sequence, function != "currval"});
  bound_.push_back(use);
  arguments.insert(arguments.begin(),
                   make_constant(Value::string(fmt::format("{}.{}.{}", sequence.schema.catalog->name(),
                                                           sequence.schema.name, use->name()))));
  ScalarFunction call{.name = function,
                      .parameter_types = {TypeId::Varchar, TypeId::BigInt, TypeId::Boolean},
                      .result_type = TypeId::BigInt,
                      .can_fail = true,
                      .is_volatile = true};
  call.parameter_types.resize(arguments.size());
  for (const LogicalType& type : call.parameter_types) call.arguments.push_back({type});
  call.kernel = [use](std::span<const Vector> given, size_t count, Vector& result) {
    use->evaluate(given, {result.reset<int64_t>(result.type(), count), count});
  };
  return make_call(std::make_shared<const ScalarFunction>(std::move(call)), std::move(arguments));
}

void SequenceUses::start(Transaction& transaction) {
  for (const std::weak_ptr<Use>& bound : std::exchange(bound_, {})) {
    const std::shared_ptr<Use> use = bound.lock();
    if (!use) continue;
    const CatalogPtr& catalog = use->sequence.schema.catalog;
    if (use->writes) transaction.check_writable(catalog);
    // Another process may have moved it since the snapshot, and its commit then brought a new counter.
    const EntryPtr latest = use->version_in(catalog->snapshot().entries);
    use->counter = (latest ? latest : use->sequence.entry)->as<SequenceEntry>()->counter;
    started_.push_back(use);
  }
}

void SequenceUses::record(const CatalogView& view) const {
  for (const std::shared_ptr<Use>& use : started_) {
    const SchemaRef& schema = use->sequence.schema;
    const EntryPtr entry =
        use->writes ? use->version_in(view.transaction().snapshot(schema.catalog)) : nullptr;
    if (!entry) continue;
    const SequenceEntry& before = *entry->as<SequenceEntry>();
    const SequencePosition position = use->counter->position();
    if (position.changes > before.position.changes)
      view.put(schema, entry->with(SequenceEntry{before.id, before.rules, position, use->counter}));
  }
}

}  // namespace thresher
