#pragma once

#include "support/program.hpp"

#include <optional>

namespace cast {

/// A real etcd cluster, with its data in a folder that goes when this does.
class etcd_servers {
public:
  struct place {
    std::string clients; ///< `HOST:PORT`
    std::string peers;
    support::strings launcher{}; ///< A command that runs the rest of its arguments there.
  };

  /// Ports on loopback, which stay reserved through restarts.
  static std::vector<place> on_loopback(std::size_t size);

  /// With `certs`, a folder from `weir certs etcd=127.0.0.1`, it takes only clients of that
  /// authority.
  explicit etcd_servers(std::vector<place> places, std::string certs = {});

  /// For `cluster_options::registry`, with the member at `first` first.
  [[nodiscard]] std::string address(std::size_t first = 0) const;

  void start(std::size_t member);
  void kill(std::size_t member) { running_[member].reset(); }
  void wipe(std::size_t member) const;
  support::program& process(std::size_t member) { return running_[member].value(); }

  const std::vector<place> places;

private:
  support::scratch_folder folder_;
  std::string certs_;
  std::vector<std::optional<support::program>> running_;
};

} // namespace cast
