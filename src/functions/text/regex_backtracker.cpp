#include "functions/text/regex_backtracker.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include <bit>
#include "base/unaligned.h"
#include "kernels/substring_search.h"
#include "kernels/utf8.h"

namespace thresher {
namespace {

/// What to undo or to try next after a failure.
struct ChoicePoint {
  const RegexInstruction* instruction;
  /// The position at a branch, the present end of a run, or the earlier value of a bound.
  const char* at;
  /// The last end to try for a run.
  const char* limit;
};

class Backtracker {
 public:
  using Bounds = std::array<const char*, 32>;
  using Choices = std::array<ChoicePoint, 128>;

  Backtracker(const RegexProgram& program, std::string_view text, size_t group_count, int64_t steps,
              Bounds& bounds, Choices& choices)
      : program_(program),
        code_(program.instructions.data()),
        begin_(text.data()),
        end_(text.data() + text.size()),
        bound_count_(2 * group_count),
        steps_(steps),
        bounds_(bounds),
        choices_(choices) {}

  [[gnu::always_inline]] SearchResult search(const char* start) {
    if (program_.is_anchored) return start == begin_ ? match_at(start) : SearchResult::Absent;
    if (!program_.infix.empty() && find_substring({start, end_}, program_.infix) == std::string_view::npos)
      return SearchResult::Absent;
    for (;; ++start) {
      if (program_.prefix.empty()) {
        while (start != end_ && !has(code_->first_bytes, start)) ++start;
      } else {
        const size_t skipped = find_substring({start, end_}, program_.prefix);
        if (skipped == std::string_view::npos) return SearchResult::Absent;
        start += skipped;
      }
      const SearchResult result = match_at(start);
      if (result != SearchResult::Absent || start == end_) return result;
      if (program_.leading_run)
        start = std::max(start + 1, end_of_run(code_[*program_.leading_run], start)) - 1;
    }
  }

  int64_t steps_left() const { return steps_; }

  std::string_view group(size_t number) const {
    const char* start = bounds_[2 * number];
    return start == nullptr ? std::string_view() : std::string_view(start, bounds_[2 * number + 1]);
  }

 private:
  using Operation = RegexInstruction::Operation;

  static bool has(const ByteTable& table, const char* at) { return table[static_cast<uint8_t>(*at)]; }
  bool may_start(const RegexInstruction* instruction, const char* at) const {
    return at == end_ || has(instruction->first_bytes, at);
  }

  /// Most runs end within 32 bytes, which are searched without a call or a branch on the size.
  [[gnu::always_inline]] const char* find_byte(char byte, const char* at) const {
    constexpr ptrdiff_t kWindow = 32;
    if (end_ - begin_ >= kWindow) {
      using Bytes = char __attribute__((ext_vector_type(kWindow)));
      using Flags = bool __attribute__((ext_vector_type(kWindow)));
      const char* first = std::min(at, end_ - kWindow);
      Bytes bytes;
      std::memcpy(&bytes, first, sizeof(bytes));
      const uint64_t found = __builtin_bit_cast(uint32_t, __builtin_convertvector(bytes == byte, Flags));
      const char* stop = at + std::countr_zero((found | uint64_t{1} << kWindow) >> (at - first));
      if (stop != first + kWindow || stop == end_) return stop;
      at = stop;
    }
    const void* found = std::memchr(at, byte, end_ - at);
    return found != nullptr ? static_cast<const char*>(found) : end_;
  }

  [[gnu::always_inline]] const char* end_of_run(const RegexInstruction& run, const char* at) const {
    if (run.terminator) return find_byte(*run.terminator, at);
    while (at != end_ && has(run.set, at)) ++at;
    return at;
  }

  /// Moves past up to `count` characters of the run's set. Returns whether there were that many.
  [[gnu::always_inline]] bool take_characters(const RegexInstruction& run, uint32_t count,
                                              const char*& at) const {
    for (; count > 0 && at != end_ && has(run.set, at); --count) {
      ++at;
      while (run.is_wide && at != end_ && !starts_character(*at)) ++at;
    }
    return count == 0;
  }

  [[gnu::always_inline]] bool take_run(const RegexInstruction* run, const char*& at) {
    const char* start = at;
    const bool has_least = take_characters(*run, run->least, at);
    const char* shortest = at;
    // If nothing that follows starts with its characters, a lazy run has to take them all too.
    const bool waits = run->operation == Operation::LazyRun && run->gives_back;
    if (has_least && run->most != RegexNode::kUnbounded) {
      take_characters(*run, run->most - run->least, at);
    } else if (has_least && !waits) {
      at = end_of_run(*run, at);
    }
    steps_ -= (at - start) / 4;
    if (has_least && waits) {
      choices_[depth_++] = {run, shortest, run->most == RegexNode::kUnbounded ? end_ : at};
      at = shortest;
    } else if (run->gives_back && at != shortest) {
      choices_[depth_++] = {run, at, shortest};
    }
    return has_least;
  }

  bool starts_with_literal(const RegexInstruction& instruction, const char* at) const {
    const std::string& literal = instruction.literal;
    if (end_ - at < 8) return std::string_view(at, end_).starts_with(literal);
    return (load_unaligned<uint64_t>(at) & instruction.literal_mask) == instruction.literal_word &&
           (literal.size() <= 8 || std::string_view(at, end_).starts_with(literal));
  }

  /// Goes back to the latest choice that has another way. Returns false if there is none.
  [[gnu::always_inline]] bool backtrack(const RegexInstruction*& next, const char*& at) {
    for (; depth_ > 0; --depth_) {
      ChoicePoint& choice = choices_[depth_ - 1];
      const RegexInstruction* instruction = choice.instruction;
      at = choice.at;
      if (instruction->operation == Operation::Save) {
        bounds_[instruction->target] = at;
        continue;
      }
      if (instruction->operation == Operation::Branch) {
        next = code_ + instruction->alternative;
        --depth_;
        return true;
      }
      next = instruction + 1;
      bool is_viable = false;
      if (instruction->operation == Operation::Run) {
        while (!is_viable && at != choice.limit) is_viable = may_start(next, --at);
      } else {
        while (!is_viable && at != choice.limit && has(instruction->set, at))
          is_viable = may_start(next, ++at);
      }
      steps_ -= std::abs(at - std::exchange(choice.at, at)) / 4;
      if (is_viable) return true;
    }
    return false;
  }

  [[gnu::always_inline]] SearchResult match_at(const char* at) {
    bounds_[0] = at;
    // A group without a start has taken no part.
#pragma clang loop vectorize(disable) unroll(disable)
    for (size_t bound = 2; bound < bound_count_; bound += 2) bounds_[bound] = nullptr;
    for (const RegexInstruction* next = code_; --steps_ > 0 && depth_ < choices_.size();) {
      const RegexInstruction* instruction = next++;
      bool holds = true;
      switch (instruction->operation) {
        case Operation::Literal:
          holds = starts_with_literal(*instruction, at);
          if (holds) at += instruction->literal.size();
          steps_ -= static_cast<int64_t>(instruction->literal.size() / 4);
          break;
        case Operation::WholeRun: {
          const auto size = static_cast<size_t>(end_of_run(*instruction, at) - at);
          at += size;
          steps_ -= static_cast<int64_t>(size / 4);
          holds = size >= instruction->least;
          break;
        }
        case Operation::OptionalByte: at += at != end_ && has(instruction->set, at) ? 1 : 0; break;
        case Operation::Run:
        case Operation::LazyRun: holds = take_run(instruction, at); break;
        case Operation::Branch:
          next = code_ + instruction->target;
          if (!may_start(next, at)) {
            next = code_ + instruction->alternative;
          } else if (may_start(code_ + instruction->alternative, at)) {
            choices_[depth_++] = {instruction, at};
          }
          break;
        case Operation::Jump: next = code_ + instruction->target; break;
        case Operation::Save:
          if (instruction->target >= bound_count_) break;
          if (depth_ > 0) choices_[depth_++] = {instruction, bounds_[instruction->target]};
          bounds_[instruction->target] = at;
          break;
        case Operation::TextStart: holds = at == begin_; break;
        case Operation::TextEnd: holds = at == end_; break;
        case Operation::WordBoundary:
          holds = (at != begin_ && is_word_byte(at[-1])) != (at != end_ && is_word_byte(*at));
          break;
        case Operation::Match: bounds_[1] = at; return SearchResult::Found;
      }
      if (!holds && !backtrack(next, at)) return SearchResult::Absent;
    }
    return SearchResult::GaveUp;
  }

  const RegexProgram& program_;
  const RegexInstruction* code_;
  const char* begin_;
  const char* end_;
  size_t bound_count_;
  int64_t steps_;
  size_t depth_ = 0;
  /// These lie outside, so that the other members can stay in registers.
  Bounds& bounds_;
  Choices& choices_;
};

}  // namespace

SearchResult search_by_backtracking(const RegexProgram& program, std::string_view text, size_t from,
                                    std::span<std::string_view> groups, int64_t& steps_left) {
  Backtracker::Bounds bounds;
  Backtracker::Choices choices;
  if (2 * groups.size() > bounds.size()) return SearchResult::GaveUp;
  Backtracker backtracker(program, text, groups.size(), steps_left, bounds, choices);
  const SearchResult result = backtracker.search(text.data() + from);
  for (size_t number = 0; result == SearchResult::Found && number < groups.size(); ++number)
    groups[number] = backtracker.group(number);
  steps_left = backtracker.steps_left();
  return result;
}

}  // namespace thresher
