#pragma once

#include "weir/streams/source.hpp"

#include <string>

namespace weir {

/// Gives the SHA-256 of all the bytes, as 64 lower-case hexadecimal digits. It holds none of them.
sink<std::string, std::string> sha256();

} // namespace weir
