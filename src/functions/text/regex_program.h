#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "functions/text/regex_syntax.h"

namespace thresher {

/// A `ByteSet` that is quicker to look up.
using ByteTable = std::array<bool, 256>;

struct RegexInstruction {
  enum class Operation : uint8_t {
    Literal,
    /// Takes `least` to `most` characters of `set`, as many as it can, and gives them back one by one.
    Run,
    /// The same, as few as it can.
    LazyRun,
    /// A run without a limit that needs at most one character, and gives none back.
    WholeRun,
    /// Takes a byte of `set` if there is one, which what follows cannot start with.
    OptionalByte,
    /// Goes on at `target`, or failing that at `alternative`.
    Branch,
    Jump,
    /// Notes the position as bound number `target`: twice a group's number for its start, and one more for
    /// its end.
    Save,
    TextStart,
    TextEnd,
    WordBoundary,
    Match,
  };

  Operation operation;
  /// Whether a run's characters can take several bytes.
  bool is_wide = false;
  /// Whether what follows a run could start with one of its characters.
  bool gives_back = false;
  /// The one byte that a run's set lacks, if there is just one.
  std::optional<char> terminator;
  uint32_t least = 0;
  uint32_t most = 0;
  uint32_t target = 0;
  uint32_t alternative = 0;
  std::string literal;
  /// The first eight bytes of the literal, padded with zeros, and the bits of them that it has.
  uint64_t literal_word = 0;
  uint64_t literal_mask = 0;
  ByteTable set{};
  /// Unless the text has ended, the program can match from here on only if the next byte is one of these.
  ByteTable first_bytes{};
};

/// A regular expression as instructions for a backtracking matcher, and what it takes to skip to a match.
struct RegexProgram {
  std::vector<RegexInstruction> instructions;
  bool needs_ascii = false;
  /// Whether every match is at the start of the text.
  bool is_anchored = false;
  /// Every match starts with `prefix`, and contains `infix`. Either may be empty.
  std::string prefix;
  std::string infix;
  /// A run without a limit that every match starts with. If there is no match at its first character, there
  /// is none at the others.
  std::optional<uint32_t> leading_run;
};

/// Returns nothing if the program would be long.
std::optional<RegexProgram> compile_regex(const RegexTree& tree);

}  // namespace thresher
