#pragma once

#include <optional>
#include <set>

#include <functional>
#include "catalog/entry.h"

namespace thresher {

/// One transaction's work on one catalog.
struct CatalogChanges {
  /// The snapshot that it started from.
  CatalogSnapshot base;
  /// The same with its changes.
  CatalogSnapshot current;
  /// The keys at which the two may differ.
  std::set<EntryKey> keys;
};

/// Looks at the result of a merge before it is published. It is given our changes, what others had committed
/// since their base, and the two merged. It returns what a conflict is about, if it finds one.
using MergeCheck = std::function<std::optional<std::string>(
    const CatalogChanges& changes, const CatalogSnapshot& theirs, const CatalogSnapshot& merged)>;

/// Applies the changes to `latest`, which is their base with whatever others have committed since. Changes to
/// different entries conflict only if they alter both ends of a foreign key. Appending to a table conflicts
/// only with altering, dropping or replacing it, and advancing a sequence with nothing.
/// On a conflict, returns what it is about, as in `the table "t"`, and leaves `latest` in no useful state.
std::optional<std::string> merge_changes(const CatalogChanges& changes, CatalogSnapshot& latest,
                                         const MergeCheck& check);

}  // namespace thresher
