#pragma once

#include <string>
#include <vector>

#include "functions/json/document.h"

namespace thresher {

/// The way to some values in a document.
class JsonPath {
 public:
  /// A JSONPath such as `$.a[0]`, a JSON Pointer such as `/a/0`, or else one key. Raises InvalidInput if it
  /// is malformed.
  explicit JsonPath(Text text);
  /// To an item of an array, from 0 or back from -1.
  explicit JsonPath(int64_t index) : steps_{{.index = index}} {}

  /// Whether it may lead to several values.
  bool has_wildcard() const;
  /// Makes `found` the values that it leads to.
  void find(Json document, std::vector<Json>& found) const;

 private:
  struct Step {
    enum class Kind : uint8_t { One, Members, Items, Descendants };

    Kind kind = Kind::One;
    // Of One: where it goes in an object, and in an array.
    std::optional<std::string> key;
    std::optional<int64_t> index;

    void take(Json from, std::vector<Json>& found) const;
  };

  void parse_pointer(Text text);
  /// Removes one step of a JSONPath from `rest`. Returns false if there is none.
  bool parse_step(Text& rest);
  bool parse_key(Text& rest);
  bool parse_index(Text& rest);

  std::vector<Step> steps_;
};

}  // namespace thresher
