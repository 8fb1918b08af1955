#pragma once

#include <filesystem>
#include <vector>

namespace weir::tool {

/// Writes a small service, named after `folder`, which must be new or empty. Returns its files.
std::vector<std::filesystem::path> make_service(std::filesystem::path folder);

} // namespace weir::tool
