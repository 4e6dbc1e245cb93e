#pragma once

#include <string>
#include <vector>

#include "functions/json/document.h"

namespace thresher {

/// A path that selects values in a JSON document.
class JsonPath {
 public:
  struct Step {
    enum class Kind : uint8_t { One, Members, Items, Descendants };

    Kind kind = Kind::One;
    // For `Kind::One`, the key to follow in an object and the index to follow in an array.
    std::optional<std::string> key;
    std::optional<int64_t> index;

    std::optional<Json> follow(Json from) const;
    void take(Json from, std::vector<Json>& found) const;
  };

  /// A JSONPath such as `$.a[0]`, a JSON Pointer such as `/a/0`, or else one key. Raises InvalidInput if it
  /// is malformed.
  explicit JsonPath(Text text);
  /// Makes a path to an array's item, counted from 0, or from the end if `index` is negative.
  explicit JsonPath(int64_t index) : steps_{{.index = index}} {}

  const std::vector<Step>& steps() const { return steps_; }
  /// Whether it may lead to several values.
  bool has_wildcard() const;
  /// For a path without a wildcard.
  std::optional<Json> find_one(Json document) const;
  /// Makes `found` the values that it leads to.
  void find(Json document, std::vector<Json>& found) const;

 private:
  void parse_pointer(Text text);
  /// Removes one step of a JSONPath from `rest`. Returns false if there is none.
  bool parse_step(Text& rest);
  bool parse_key(Text& rest);
  bool parse_index(Text& rest);

  std::vector<Step> steps_;
};

}  // namespace thresher
