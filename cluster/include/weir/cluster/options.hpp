#pragma once

#include "weir/remote/options.hpp"
#include "weir/supervision/options.hpp"

#include <vector>

namespace weir {

struct cluster_options {
  /// Where membership and ownership are kept. `HOST:PORT` is the seed node, which holds them in
  /// memory; the node with that address is the seed, as is one that leaves this empty.
  /// `etcd://HOST:PORT,HOST:PORT` is etcd.
  std::string registry{};

  /// Clusters with different names can share one etcd.
  std::string name = "weir";

  std::vector<std::string> roles{};

  /// The longest outage of the registry that changes nothing. What a lost member owned is free
  /// after 5/3 of this.
  duration lease = std::chrono::seconds{3};

  /// For etcd: its authority, and this member's certificate and key.
  tls_options etcd_tls{};
};

/// `options`, changed by the `[cluster]` table of the TOML file if one is given, and then by
/// `WEIR_CLUSTER_*` variables such as `WEIR_CLUSTER_REGISTRY`. It throws as `load_node_options`.
cluster_options load_cluster_options(const std::filesystem::path& file = {},
                                     cluster_options options = {});

/// For a singleton or a kind of entity.
struct placement_options {
  /// The same on every member. Names are 1 to 200 bytes of UTF-8 with no `/`.
  std::string name;

  /// If given, only members with this role host it. The others can still send to it.
  std::string role{};

  /// Entities move a shard at a time. The same on every member, and best about ten times the most
  /// members that there will be. A singleton has one.
  std::uint32_t shards = 256;

  /// An entity that has had no message for this long is stopped. A singleton never is.
  duration idle_after = std::chrono::minutes{2};

  /// The first rule that matches a failure decides, and with none it is restarted. After `stop`,
  /// its waiting messages are dead letters, and the next one starts it afresh. After `escalate`,
  /// its member also leaves in good order, and then crashes its owner.
  std::vector<error_rule> on_error{};

  /// Before a restart, unless the failure consumed a message.
  weir::backoff backoff{.first = std::chrono::milliseconds{100},
                        .longest = std::chrono::seconds{10}};

  /// After this many such restarts in a row, an entity's waiting messages become dead letters, and
  /// the next one starts it afresh. A singleton moves, with its messages, if another member can
  /// host it.
  std::uint32_t max_restarts_in_a_row = 4;

  /// How long a planned hand-over waits for backlogs and `on_stop` before it kills.
  duration stop_deadline = std::chrono::seconds{30};

  /// While an entity has more messages waiting, those who send to it are held back, along with what
  /// they send to the rest of its shard.
  std::uint32_t mailbox_capacity = 10'000;

  /// What this member holds for shards that are moving or slow. Past it, a `tell` is a dead letter
  /// and an `ask` fails with `errc::mailbox_full`.
  std::size_t max_buffered_bytes = std::size_t{256} * 1024 * 1024;
};

struct route_options {
  /// Requests may take effect twice, so one whose replica was lost before it answered is sent to
  /// another. Otherwise only those that were never handled are.
  bool idempotent = false;

  /// How long there may be no replica before messages and streams fail with `errc::unreachable`.
  duration patience = std::chrono::seconds{10};
};

} // namespace weir
