#pragma once

#include <string_view>

#include "io/table_source.h"

namespace thresher {

class FileAccess;

/// What a recipe starts with.
enum class RecipeKind : uint8_t { Range, Files };

/// The table that `TableSource::recipe` described. It is to be narrowed before it is scanned, and `access`
/// outlives that.
TableSourcePtr follow_recipe(std::string_view recipe, FileAccess& access);

}  // namespace thresher
