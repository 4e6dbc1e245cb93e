#include "exec/driver.h"

#include <algorithm>
#include <chrono>

#include "base/memory_budget.h"

namespace thresher {

namespace {

/// Long enough that taking turns costs little, and short enough that a waiting query hardly notices.
constexpr size_t kStepsPerTurn = 32;

class ProfiledCall {
 public:
  explicit ProfiledCall(OperatorProfile& profile) : profile_(profile), scope_(profile.budget) {}
  ~ProfiledCall() {
    profile_.nanoseconds += std::chrono::nanoseconds(std::chrono::steady_clock::now() - start_).count();
  }
  ProfiledCall(const ProfiledCall&) = delete;
  ProfiledCall& operator=(const ProfiledCall&) = delete;

 private:
  OperatorProfile& profile_;
  MemoryBudget::Scope scope_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// Books the time and the memory of a call to an operator, if it is profiled.
template <typename Call>
auto profiled(Operator& op, Call call) {
  if (!op.profile) return call();
  const ProfiledCall booking(*op.profile);

  return call();
}

}  // namespace

Driver::Driver(QueryContext& context, const Phase& phase, Sink& sink, SinkState& sink_state,
               uint64_t first_sequence)
    : context_(context),
      phase_(phase),
      sink_(sink),
      sink_state_(sink_state),
      source_state_(profiled(*phase.source, [&] { return phase.source->make_state(); })),
      work_per_morsel_(phase.source->expected_rows / static_cast<double>(phase.source->max_concurrency())),
      first_sequence_(first_sequence),
      budget_(MemoryBudget::for_worker()) {
  for (const Phase::Step& step : phase.steps)
    states_.push_back(profiled(*step.transform, [&] { return step.transform->make_state(); }));
}

Progress Driver::run(const Waker& wake) {
  const MemoryBudget::Scope scope(budget_);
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
  const Supply supply = profiled(*phase_.source, [&] { return source_state_->claim(morsel, wake); });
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
    if (!states_[depth_ - 1]->is_ready(wake)) return false;
    if (profiled(*phase_.steps[depth_ - 1].transform, [&] { return states_[depth_ - 1]->pull(batch_); }))
      return pass_on(wake);
    // The steps before the one that was flushed last have nothing more to give.
    depth_ = stage_ == Stage::Flushing && depth_ == flushed_ ? 0 : depth_ - 1;
  } else if (stage_ == Stage::Reading) {
    if (profiled(*phase_.source, [&] { return source_state_->next(batch_); })) return pass_on(wake);
    stage_ = Stage::Flushing;
    flushed_ = 0;
  } else if (flushed_ < states_.size()) {
    states_[flushed_]->flush();
    depth_ = ++flushed_;
  } else {
    sink_state_.end_morsel(sequence_);
    context_.report_work(work_per_morsel_);
    stage_ = Stage::Claiming;
  }
  return true;
}

bool Driver::pass_on(const Waker& wake) {
  if (batch_.selected_count() == 0) return true;
  if (depth_ < states_.size()) {
    profiled(*phase_.steps[depth_].transform, [&] { states_[depth_]->push(std::move(batch_)); });
    ++depth_;
    return true;
  }
  profiled(sink_, [&] { sink_state_.consume(std::move(batch_), sequence_); });
  return sink_state_.has_room(sequence_, wake);
}

void Driver::return_states() {
  for (size_t i = 0; i < states_.size(); ++i) {
    Transform& transform = *phase_.steps[i].transform;
    profiled(transform, [&] { transform.return_state(*states_[i]); });
  }
}

}  // namespace thresher
