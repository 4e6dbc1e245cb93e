#include "io/recipe.h"

#include "io/files/file_recipe.h"
#include "io/range_source.h"
#include "types/archive.h"

namespace thresher {

TableSourcePtr follow_recipe(std::string_view recipe, FileAccess& access) {
  Archive archive(recipe);
  if (archive.pass(RecipeKind{}) == RecipeKind::Files) return follow_file_recipe(archive, access);
  std::string column_name;
  Progression numbers{};
  archive(column_name);
  archive.plain(numbers);
  return make_range_source(std::move(column_name), numbers);
}

}  // namespace thresher
