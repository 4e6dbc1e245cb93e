#include "mutations.h"

#include <fmt/format.h>

#include <algorithm>

#include "syntax/lexer.h"

namespace thresher::sqllogictest {
namespace {

std::vector<std::string_view> pieces_of(const std::string& sql) {
  std::vector<std::string_view> pieces;
  for (const syntax::Token& token : syntax::tokenize(sql)) pieces.push_back(token.source);
  return pieces;
}

}  // namespace

Mutator::Mutator(const Script& script)
    : pieces_{"NULL", "*", "0", "-1", "''", "[]", "()", "9223372036854775807"} {
  for (const Record& record : script.records) {
    if (record.kind != Record::Kind::Error)
      std::ranges::copy(pieces_of(record.sql), std::back_inserter(pieces_));
  }
}

std::string Mutator::mutate(const std::string& sql) {
  std::vector<std::string_view> pieces = pieces_of(sql);
  do {
    const auto place = pieces.begin() + random_() % pieces.size();
    const auto other = pieces_.begin() + random_() % pieces_.size();
    const auto length = std::min<ptrdiff_t>(
        {static_cast<ptrdiff_t>(1 + random_() % 6), pieces.end() - place - 1, pieces_.end() - other});
    switch (random_() % 6) {
      case 0: pieces.erase(place, place + length); break;
      case 1: pieces.insert(place, other, other + length); break;
      case 2: *place = pieces_[random_() % 8]; break;
      default: *place = *other;
    }
  } while (random_() % 4 == 0);
  return fmt::format("{}", fmt::join(pieces, " "));
}

}  // namespace thresher::sqllogictest
