#pragma once

#include "weir/cluster/options.hpp"
#include "weir/remote/node.hpp"

namespace weir {

/// The seam between a cluster and the store that says who is a member and who owns what. One actor
/// makes all the calls, several at once. A call that throws may or may not have taken effect, and
/// is tried again unless its error is `errc::invalid_argument`.
class registry {
public:
  struct record {
    std::string key;
    std::string value;
    std::uint64_t revision = 0; ///< Above that of every earlier write.
    std::uint64_t lease = 0;
    bool erased = false;
  };

  struct changes {
    bool whole = false; ///< These are all the records, and not what has changed.
    std::vector<record> records;
  };

  struct granted {
    std::uint64_t lease;
    std::uint64_t revision; ///< Parts the writes before the grant from those after it.
  };

  virtual ~registry() = default;

  /// A lease lasts for at least `ttl` from the start of this call or of a successful `renew`. Its
  /// records are erased when it ends.
  virtual task<granted> grant(duration ttl) = 0;

  /// Gives false if the lease has ended.
  virtual task<bool> renew(std::uint64_t lease) = 0;
  virtual task<> revoke(std::uint64_t lease) = 0;

  /// Writes or erases `wanted`, if its key is at its `revision`. 0 stands for an absent key. Gives
  /// false if it is not, or if the lease has ended.
  virtual task<bool> compare_and_set(record wanted) = 0;

  /// First all the records, and from then on each change in order. It goes on where it left off
  /// after a throw, or gives the whole again. One call at a time.
  virtual task<changes> next_changes() = 0;
};

/// The registry that `options` name. On the seed, this starts the store as a child of `owner`.
std::unique_ptr<registry> open_registry(context& owner, const node& self,
                                        const cluster_options& options);

} // namespace weir
