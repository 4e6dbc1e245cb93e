#include "functions/text/regex_program.h"

#include <algorithm>
#include <cstring>

namespace thresher {
namespace {

class RegexCompiler {
 public:
  std::optional<RegexProgram> compile(const RegexTree& tree) {
    emit(tree.root);
    add({.operation = Operation::Match});
    if (is_too_long()) return std::nullopt;
    find_first_bytes();
    RegexProgram program{.needs_ascii = tree.needs_ascii};
    uint32_t first = 0;
    while (code_[first].operation == Operation::Save) ++first;
    program.is_anchored = code_[first].operation == Operation::TextStart;
    program.prefix = code_[first].literal;
    if (code_[first].operation == Operation::Run && code_[first].most == RegexNode::kUnbounded)
      program.leading_run = first;
    // An anchored pattern mostly fails at once, before a search of the text would have paid.
    if (!program.is_anchored && program.prefix.size() < 2) program.infix = longest_literal(tree.root);
    if (program.infix == program.prefix) program.infix.clear();
    for (RegexInstruction& instruction : code_) simplify_run(instruction);
    program.instructions = std::move(code_);
    return program;
  }

 private:
  using Kind = RegexNode::Kind;
  using Operation = RegexInstruction::Operation;

  bool is_too_long() const { return code_.size() > 200; }
  uint32_t end() const { return static_cast<uint32_t>(code_.size()); }

  uint32_t add(RegexInstruction instruction, const ByteSet& set = {}) {
    code_.push_back(std::move(instruction));
    sets_.push_back(set);
    return end() - 1;
  }

  void emit(const RegexNode& node) {
    if (is_too_long()) return;
    switch (node.kind) {
      case Kind::Literal: return emit_literal(node.literal);
      case Kind::Set: return emit_run(node.set, 1, 1, false);
      case Kind::Sequence:
        for (const RegexNode& child : node.children) emit(child);
        return;
      case Kind::Alternatives: return emit_alternatives(node.children);
      case Kind::Group:
        add({.operation = Operation::Save, .target = 2 * node.group});
        emit(node.children[0]);
        add({.operation = Operation::Save, .target = 2 * node.group + 1});
        return;
      case Kind::Repetition: return emit_repetition(node);
      case Kind::TextStart: return void(add({.operation = Operation::TextStart}));
      case Kind::TextEnd: return void(add({.operation = Operation::TextEnd}));
      case Kind::WordBoundary: return void(add({.operation = Operation::WordBoundary}));
    }
  }

  void emit_literal(const std::string& text) {
    RegexInstruction literal{.operation = Operation::Literal, .literal = text};
    const size_t size = std::min(text.size(), sizeof(uint64_t));
    std::memcpy(&literal.literal_word, text.data(), size);
    std::memset(&literal.literal_mask, 0xFF, size);
    add(std::move(literal), ByteSet().set(static_cast<uint8_t>(text[0])));
  }

  void emit_run(const ByteSet& set, uint32_t least, uint32_t most, bool is_lazy) {
    RegexInstruction run{.operation = is_lazy ? Operation::LazyRun : Operation::Run,
                         .is_wide = set[0x80],
                         .least = least,
                         .most = most,
                         .set = table_of(set)};
    if (set.count() == set.size() - 1)
      run.terminator = static_cast<char>(std::ranges::find(run.set, false) - run.set.begin());
    add(std::move(run), set);
  }

  void emit_alternatives(const std::vector<RegexNode>& alternatives) {
    std::vector<uint32_t> exits;
    for (size_t i = 0; i + 1 < alternatives.size(); ++i) {
      const uint32_t branch = add({.operation = Operation::Branch, .target = end() + 1});
      emit(alternatives[i]);
      exits.push_back(add({.operation = Operation::Jump}));
      code_[branch].alternative = end();
    }
    emit(alternatives.back());
    for (const uint32_t exit : exits) code_[exit].target = end();
  }

  void emit_repetition(const RegexNode& node) {
    const RegexNode& body = node.children[0];
    if (body.kind == Kind::Set) return emit_run(body.set, node.least, node.most, node.is_lazy);
    for (uint32_t round = 0; round < node.least; ++round) emit(body);
    const bool loops = node.most == RegexNode::kUnbounded;
    std::vector<uint32_t> branches;
    while (branches.size() < (loops ? 1 : node.most - node.least) && !is_too_long()) {
      branches.push_back(add({.operation = Operation::Branch, .target = end() + 1}));
      emit(body);
      if (loops) add({.operation = Operation::Jump, .target = branches[0]});
    }
    for (const uint32_t branch : branches) {
      code_[branch].alternative = end();
      if (node.is_lazy) std::swap(code_[branch].target, code_[branch].alternative);
    }
  }

  static void simplify_run(RegexInstruction& run) {
    if ((run.operation != Operation::Run && run.operation != Operation::LazyRun) || run.gives_back) return;
    if (run.least <= 1 && run.most == RegexNode::kUnbounded) run.operation = Operation::WholeRun;
    if (run.least == 0 && run.most == 1 && !run.is_wide) run.operation = Operation::OptionalByte;
  }

  void find_first_bytes() {
    first_bytes_.resize(code_.size());
    for (uint32_t at = end(); at-- > 0;) {
      code_[at].first_bytes = table_of(first_bytes(at));
      code_[at].gives_back = code_[at].least < code_[at].most && (sets_[at] & first_bytes(at + 1)).any();
    }
  }

  /// The recursion ends, since every loop takes a character.
  ByteSet first_bytes(uint32_t at) {
    if (const auto& known = first_bytes_[at]) return *known;
    const RegexInstruction& instruction = code_[at];
    ByteSet bytes = sets_[at];
    switch (instruction.operation) {
      case Operation::Literal:
      case Operation::TextEnd: break;
      case Operation::Branch: bytes = first_bytes(instruction.alternative); [[fallthrough]];
      case Operation::Jump: bytes |= first_bytes(instruction.target); break;
      case Operation::Match: bytes.set(); break;
      default:
        if (instruction.least == 0) bytes |= first_bytes(at + 1);
    }
    // No character starts with these.
    bytes &= ~(ByteSet(UINT64_MAX) << 0x80);
    first_bytes_[at] = bytes;
    return bytes;
  }

  /// The longest literal that every match of the node contains.
  static std::string longest_literal(const RegexNode& node) {
    if (node.kind == Kind::Alternatives || (node.kind == Kind::Repetition && node.least == 0)) return "";
    std::string longest = node.literal;
    for (const RegexNode& child : node.children) {
      if (std::string own = longest_literal(child); own.size() > longest.size()) longest = std::move(own);
    }
    return longest;
  }

  static ByteTable table_of(const ByteSet& set) {
    ByteTable table;
    for (size_t byte = 0; byte < table.size(); ++byte) table[byte] = set[byte];
    return table;
  }

  std::vector<RegexInstruction> code_;
  /// For each instruction, the bytes that it can take first.
  std::vector<ByteSet> sets_;
  std::vector<std::optional<ByteSet>> first_bytes_;
};

}  // namespace

std::optional<RegexProgram> compile_regex(const RegexTree& tree) { return RegexCompiler().compile(tree); }

}  // namespace thresher
