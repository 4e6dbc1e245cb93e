#include "exec/join/pair_finder.h"
#include "exec/join/probes.h"

namespace thresher {

namespace {

class MarkingState final : public TransformState {
 public:
  explicit MarkingState(const ProbeSetup& setup)
      : build_marks(BuildMarks::make_bitmap(*setup.build)),
        finder_(*setup.build, setup.build->matches, setup.options),
        repeats_are_idle_(setup.build->matches.index->is_transitive() && !setup.build->matches.residual) {}

  void push(Batch&& input) override {
    input_ = std::move(input);
    is_repeat_.start(input_.row_count);
    finder_.start(input_, input_.rows());
  }

  bool pull(Batch& /*output*/) override {
    if (finder_.is_done()) {
      input_.clear();
      return false;
    }
    const Pairs pairs = finder_.next();
    uint64_t* bits = build_marks.data();
    uint8_t* repeats = is_repeat_.flags();
    for (size_t i = 0; i < pairs.count; ++i) {
      repeats[pairs.probe_rows[i]] |= get_bit(bits, pairs.build_rows[i]);
      set_bit(bits, pairs.build_rows[i]);
    }
    if (repeats_are_idle_) finder_.retire(repeats);
    return true;
  }

  BuildMarks::Bitmap build_marks;

 private:
  PairFinder finder_;
  /// If so, a probe row that meets a marked build row follows in another's steps, and can stop. That keeps
  /// the work linear when a key is frequent on both sides.
  bool repeats_are_idle_;
  ProbeMarks is_repeat_;
  Batch input_;
};

class MarkingProbe final : public Probe {
 public:
  MarkingProbe(ProbeSetup setup, Verdict verdict) : Probe(std::move(setup)), verdict_(verdict) {}
  std::unique_ptr<TransformState> make_state() override { return std::make_unique<MarkingState>(setup_); }
  void return_state(TransformState& state) override {
    marks_->add(std::move(static_cast<MarkingState&>(state).build_marks));
  }

  Job finalize(QueryContext& context, std::shared_ptr<Source>& rest) override {
    co_await marks_->merge(context, *setup_.build);
    setup_.build_counts->add(marks_->marked_rows(), setup_.build->rows().row_count);
    rest = make_marked_rows_source(setup_.build, marks_, verdict_, {}, setup_.output.build,
                                   setup_.options.batch_size);
  }

 private:
  Verdict verdict_;
  std::shared_ptr<BuildMarks> marks_ = std::make_shared<BuildMarks>();
};

}  // namespace

std::unique_ptr<Probe> make_marking_probe(ProbeSetup setup, Verdict verdict) {
  return std::make_unique<MarkingProbe>(std::move(setup), verdict);
}

}  // namespace thresher
