#include "exec/join/pair_finder.h"
#include "exec/join/probes.h"

namespace thresher {

namespace {

class InnerState final : public TransformState {
 public:
  explicit InnerState(const ProbeSetup& setup)
      : setup_(setup), finder_(*setup.build, setup.build->matches, setup.options), marks_(setup.carried) {}

  void push(Batch&& input) override {
    input_ = std::move(input);
    finder_.start(input_, input_.rows());
    if (setup_.options.profile) marks_.start(input_.row_count);
  }

  bool pull(Batch& output) override {
    if (finder_.is_done()) {
      if (setup_.options.profile && input_.row_count > 0 && marks_.settle())
        setup_.probe_counts->add(marks_.select(input_.rows(), true).count, input_.selected_count());
      input_.clear();
      return false;
    }
    const Pairs pairs = finder_.next();
    if (setup_.options.profile) marks_.mark(pairs);
    finder_.gather(pairs, setup_.output, output);
    return true;
  }

 private:
  const ProbeSetup& setup_;
  PairFinder finder_;
  /// Kept only to count, when the query is profiled.
  ProbeMarks marks_;
  Batch input_;
};

class InnerProbe final : public Probe {
 public:
  using Probe::Probe;

  std::unique_ptr<TransformState> make_state() override { return std::make_unique<InnerState>(setup_); }
};

}  // namespace

std::unique_ptr<Probe> make_inner_probe(ProbeSetup setup) {
  return std::make_unique<InnerProbe>(std::move(setup));
}

}  // namespace thresher
