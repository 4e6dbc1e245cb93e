#pragma once

#include <map>
#include <string>

#include "api/cursor.h"
#include "shell/console.h"

namespace thresher::shell {

/// Prints a result as it is read, and nothing if the query fails before its first rows.
using Printer = void (*)(Cursor& result, Console& console);

/// By the name of their format.
const std::map<std::string, Printer>& printers();

}  // namespace thresher::shell
