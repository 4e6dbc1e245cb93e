#pragma once

#include "shell/session.h"

namespace thresher::shell {

/// Reads statements from the terminal and runs them, until the input ends. An error ends only its statement.
void run_prompt(Session& session);

}  // namespace thresher::shell
