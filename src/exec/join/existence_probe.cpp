#include <algorithm>

#include "exec/join/probes.h"

namespace thresher {

namespace {

class ExistenceState final : public TransformState {
 public:
  ExistenceState(const ProbeSetup& setup, Verdict verdict)
      : setup_(setup), verdict_(verdict), matches_(*setup.build, setup.build->matches, setup.options) {
    if (setup.build->unknowns) unknowns_.emplace(*setup.build, *setup.build->unknowns, setup.options);
  }

  void push(Batch&& input) override {
    input_ = std::move(input);
    is_matched_.clear(input_.row_count);
    matches_.start(input_, input_.rows());
    has_sought_unknowns_ = false;
  }

  bool pull(Batch& output) override {
    if (input_.row_count == 0) return false;
    if (!search(matches_, is_matched_)) return true;
    if (unknowns_) {
      if (!std::exchange(has_sought_unknowns_, true)) {
        is_unknown_.clear(input_.row_count);
        unknowns_->start(input_, is_matched_.select(input_.rows(), false));
      }
      if (!search(*unknowns_, is_unknown_)) return true;
    }
    emit(output);
    input_.clear();
    return true;
  }

  uint64_t matched = 0;
  uint64_t unmatched = 0;

 private:
  /// Takes one step, and returns whether the search is over.
  static bool search(PairFinder& finder, ProbeMarks& marks) {
    if (!finder.is_done()) marks.mark(finder.next());
    if (!finder.is_done()) finder.retire(marks.flags());
    return finder.is_done();
  }

  void emit(Batch& output) {
    const bool wanted = verdict_ != Verdict::KeepUnmatched;
    const size_t count = is_matched_.select(input_.rows(), wanted).count;
    (wanted ? matched : unmatched) += count;
    (wanted ? unmatched : matched) += input_.selected_count() - count;
    for (const size_t channel : setup_.output.probe) output.columns.push_back(input_.columns[channel]);
    output.row_count = input_.row_count;
    if (verdict_ != Verdict::AddMark) return output.select(is_matched_.buffer(), count);
    output.selection = input_.selection;
    Vector& mark = output.columns.emplace_back();
    std::copy_n(is_matched_.flags(), input_.row_count,
                mark.reset<uint8_t>(TypeId::Boolean, input_.row_count));
    if (!unknowns_) return;
    for (const uint32_t row : is_unknown_.select(input_.rows(), true)) mark.set_null(row);
  }

  const ProbeSetup& setup_;
  Verdict verdict_;
  PairFinder matches_;
  std::optional<PairFinder> unknowns_;
  ProbeMarks is_matched_;
  ProbeMarks is_unknown_;
  bool has_sought_unknowns_ = false;
  Batch input_;
};

class ExistenceProbe final : public Transform {
 public:
  ExistenceProbe(ProbeSetup setup, Verdict verdict) : setup_(std::move(setup)), verdict_(verdict) {}

  bool ignores_input() const override {
    return verdict_ == Verdict::KeepMatched && setup_.build->rows().row_count == 0;
  }
  std::unique_ptr<TransformState> make_state() override {
    return std::make_unique<ExistenceState>(setup_, verdict_);
  }

  void return_state(TransformState& state) override {
    matched_ += static_cast<ExistenceState&>(state).matched;
    unmatched_ += static_cast<ExistenceState&>(state).unmatched;
  }

  void add_notes(std::vector<std::string>& notes) const override {
    notes.push_back(match_note("probe", matched_, unmatched_));
  }

 private:
  ProbeSetup setup_;
  Verdict verdict_;
  uint64_t matched_ = 0;
  uint64_t unmatched_ = 0;
};

}  // namespace

std::shared_ptr<Transform> make_existence_probe(ProbeSetup setup, Verdict verdict) {
  return std::make_shared<ExistenceProbe>(std::move(setup), verdict);
}

}  // namespace thresher
