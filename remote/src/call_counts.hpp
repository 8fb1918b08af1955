#pragma once

#include "weir/actors/error.hpp"
#include "weir/remote/options.hpp"

#include <fmt/core.h>

#include <memory>
#include <mutex>
#include <unordered_map>

namespace weir::detail {

/// Counts the open calls of each connection.
class call_counts {
public:
  /// The call is counted until the result goes. Throws at a limit.
  static std::shared_ptr<void> admit(const std::shared_ptr<call_counts>& self,
                                     const std::string& connection, const node_options& limits) {
    const std::scoped_lock lock{self->mutex_};
    if (!self->calls_.contains(connection) && self->calls_.size() >= limits.max_connections) {
      throw error{errc::limit_exceeded,
                  fmt::format("the node is at its max_connections of {}", limits.max_connections)};
    }
    std::size_t& count = self->calls_[connection];
    if (count >= limits.max_streams_per_peer) {
      throw error{errc::limit_exceeded,
                  fmt::format("this peer is at the node's max_streams_per_peer of {}", count)};
    }
    ++count;
    return {nullptr, [self, connection](void* /*nothing*/) {
              const std::scoped_lock relock{self->mutex_};
              if (--self->calls_[connection] == 0) {
                self->calls_.erase(connection);
              }
            }};
  }

private:
  std::mutex mutex_;
  std::unordered_map<std::string, std::size_t> calls_;
};

} // namespace weir::detail
