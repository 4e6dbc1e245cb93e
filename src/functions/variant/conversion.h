#pragma once

#include "functions/json/document.h"
#include "types/variant.h"
#include "vector/vector.h"

namespace thresher {

/// Appends one row of a vector of any type that a VARIANT can hold, in any encoding.
void append_variant(const Vector& values, size_t row, std::string& out);

void append_variant_json(Variant value, TextBuffer& out);

/// A flat vector of scalars that all have the type.
Vector vector_of_scalars(const LogicalType& type, std::span<const Variant> scalars);

/// Collects copies of values as a flat vector of VARIANTs, in which a null and a missing one are NULL.
class VariantColumn {
 public:
  void add(std::optional<Variant> value);
  size_t size() const { return values_.size(); }
  /// The values must still be alive.
  Vector finish() const;

 private:
  std::vector<std::string_view> values_;
};

}  // namespace thresher
