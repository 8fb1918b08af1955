#pragma once

#include "program.hpp"

namespace support {

/// `command`, with its output and errors appended to `log`, for one that would fill a pipe.
inline strings logged_to(const std::string& log, strings command) {
  command.insert(command.begin(), {"/bin/sh", "-c", R"(exec "$@" >>"$0" 2>&1)", log});
  return command;
}

} // namespace support
