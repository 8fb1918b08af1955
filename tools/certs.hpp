#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace weir::tool {

struct certs_request {
  std::filesystem::path folder = "certs";

  /// Each is `NAME` or `NAME=HOST,HOST...`. With no hosts, the name is the host.
  std::vector<std::string> nodes;

  int days = 825;
};

/// Writes a certificate and a key for each node, signed by the folder's authority, which it makes
/// if there is none. It overwrites nothing. Returns the files that it wrote.
std::vector<std::filesystem::path> make_certs(const certs_request& request);

} // namespace weir::tool
