#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>

// Where the nodes of a soak listen and write. The driver and the nodes both know it.
namespace soak {

/// The first is the seed.
inline constexpr std::array node_names{'a', 'b', 'c'};

enum class store : std::uint8_t { file, sqlite };
inline constexpr std::array stores{store::file, store::sqlite};

inline std::string name_of(store kind) {
  return kind == store::file ? "file" : "sqlite";
}

struct layout {
  static constexpr std::uint16_t node_port = 17400;
  static constexpr std::uint16_t echo_port = 17401;
  static constexpr std::uint16_t metrics_port = 17402;

  [[nodiscard]] std::string host(std::size_t node) const {
    return network + std::to_string(node + 1);
  }

  [[nodiscard]] std::string address(std::size_t node, std::uint16_t port = node_port) const {
    return host(node) + ':' + std::to_string(port);
  }

  [[nodiscard]] std::string file(std::size_t node, const std::string& extension) const {
    return folder / (node_names.at(node) + ('.' + extension));
  }

  [[nodiscard]] std::string stored(std::size_t node, store kind) const {
    return file(node, name_of(kind));
  }

  /// Where a node lists what has been acknowledged to it.
  [[nodiscard]] std::string acknowledged(std::size_t node, store kind) const {
    return file(node, name_of(kind) + "-acknowledged");
  }

  /// Each node writes to the file of one of the others, and to the database of the other.
  static std::size_t keeper(std::size_t sender, store kind) {
    return (sender + (kind == store::file ? 1 : 2)) % node_names.size();
  }

  std::string network; ///< As in `127.1.2.`.
  std::filesystem::path folder;
};

} // namespace soak
