#include "functions/shortcuts.h"

#include <utility>

namespace thresher {
namespace {

thread_local bool are_shortcuts_taken = true;

}  // namespace

bool takes_shortcuts() { return are_shortcuts_taken; }

ShortcutScope::ShortcutScope(bool are_taken) : outer_(std::exchange(are_shortcuts_taken, are_taken)) {}
ShortcutScope::~ShortcutScope() { are_shortcuts_taken = outer_; }

}  // namespace thresher
