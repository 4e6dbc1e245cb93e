#include "exec/driver.h"

#include <algorithm>

namespace thresher {

namespace {

/// Long enough that taking turns costs little, and short enough that a waiting query hardly notices.
constexpr size_t kStepsPerTurn = 32;

}  // namespace

Driver::Driver(QueryContext& context, const Phase& phase, Sink& sink, SinkState& sink_state,
               uint64_t first_sequence)
    : context_(context),
      phase_(phase),
      sink_(sink),
      sink_state_(sink_state),
      source_state_(phase.source->make_state()),
      first_sequence_(first_sequence) {
  for (const Phase::Step& step : phase.steps) states_.push_back(step.transform->make_state());
}

Progress Driver::run(const Waker& wake) {
  last_charge_ = std::chrono::steady_clock::now();
  for (size_t steps = 1; !context_.is_stopped() && !sink_.is_satisfied(); ++steps) {
    if (steps % kStepsPerTurn == 0 && context_.should_yield()) return Progress::Yielded;
    if (stage_ == Stage::Claiming) {
      const Supply supply = claim(wake);
      if (supply != Supply::Ready) return supply == Supply::Blocked ? Progress::Blocked : Progress::Done;
    } else if (!step(wake)) {
      return Progress::Blocked;
    }
  }
  return Progress::Done;
}

Supply Driver::claim(const Waker& wake) {
  if (std::ranges::any_of(states_, &TransformState::is_satisfied)) return Supply::Exhausted;
  uint64_t morsel = 0;
  const Supply supply = source_state_->claim(morsel, wake);
  charge(*phase_.source);
  if (supply == Supply::Ready) {
    sequence_ = first_sequence_ + morsel;
    ++morsels_claimed_;
    stage_ = Stage::Reading;
  }
  return supply;
}

bool Driver::step(const Waker& wake) {
  batch_.clear();
  if (depth_ > 0) {
    const bool pulled = states_[depth_ - 1]->pull(batch_);
    charge(*phase_.steps[depth_ - 1].transform);
    if (pulled) return pass_on(wake);
    // The steps before the one that was flushed last have nothing more to give.
    depth_ = stage_ == Stage::Flushing && depth_ == flushed_ ? 0 : depth_ - 1;
  } else if (stage_ == Stage::Reading) {
    const bool read = source_state_->next(batch_);
    charge(*phase_.source);
    if (read) return pass_on(wake);
    stage_ = Stage::Flushing;
    flushed_ = 0;
  } else if (flushed_ < states_.size()) {
    states_[flushed_]->flush();
    depth_ = ++flushed_;
  } else {
    sink_state_.end_morsel(sequence_);
    stage_ = Stage::Claiming;
  }
  return true;
}

bool Driver::pass_on(const Waker& wake) {
  if (batch_.selected_count() == 0) return true;
  if (depth_ < states_.size()) {
    states_[depth_]->push(std::move(batch_));
    charge(*phase_.steps[depth_++].transform);
    return true;
  }
  sink_state_.consume(std::move(batch_), sequence_);
  charge(sink_);
  return sink_state_.has_room(sequence_, wake);
}

void Driver::charge(Operator& op) {
  if (!context_.options().profile) return;
  const auto now = std::chrono::steady_clock::now();
  op.nanoseconds += std::chrono::nanoseconds(now - std::exchange(last_charge_, now)).count();
}

void Driver::return_states() {
  for (size_t i = 0; i < states_.size(); ++i) phase_.steps[i].transform->return_state(*states_[i]);
}

}  // namespace thresher
