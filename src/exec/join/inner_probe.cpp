#include "exec/join/probes.h"

namespace thresher {

namespace {

class InnerProbe final : public Transform {
 public:
  explicit InnerProbe(ProbeSetup setup) : setup_(std::move(setup)) {}

  bool ignores_input() const override { return setup_.build->rows().row_count == 0; }
  std::unique_ptr<TransformState> make_state() override { return std::make_unique<State>(setup_); }

  void return_state(TransformState& state) override {
    matched_ += static_cast<State&>(state).matched;
    unmatched_ += static_cast<State&>(state).unmatched;
  }

  void add_notes(std::vector<std::string>& notes) const override {
    notes.push_back(match_note("probe", matched_, unmatched_));
  }

 private:
  class State final : public TransformState {
   public:
    explicit State(const ProbeSetup& setup)
        : setup_(setup), finder_(*setup.build, setup.build->matches, setup.options) {}

    void push(Batch&& input) override {
      input_ = std::move(input);
      finder_.start(input_, input_.rows());
      if (setup_.options.profile) marks_.clear(input_.row_count);
    }

    bool pull(Batch& output) override {
      if (finder_.is_done()) {
        if (setup_.options.profile) count_matches();
        input_.clear();
        return false;
      }
      const Pairs pairs = finder_.next();
      if (setup_.options.profile) marks_.mark(pairs);
      finder_.gather(pairs, setup_.output, output);
      return true;
    }

    uint64_t matched = 0;
    uint64_t unmatched = 0;

   private:
    void count_matches() {
      const size_t count = marks_.select(input_.rows(), true).count;
      matched += count;
      unmatched += input_.selected_count() - count;
    }

    const ProbeSetup& setup_;
    PairFinder finder_;
    /// Kept only to count, when the query is profiled.
    ProbeMarks marks_;
    Batch input_;
  };

  ProbeSetup setup_;
  uint64_t matched_ = 0;
  uint64_t unmatched_ = 0;
};

}  // namespace

std::shared_ptr<Transform> make_inner_probe(ProbeSetup setup) {
  return std::make_shared<InnerProbe>(std::move(setup));
}

}  // namespace thresher
