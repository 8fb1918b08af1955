#pragma once

#include "weir/cluster/registry.hpp"
#include "weir/remote/detail/grpc_client.hpp"
#include "weir/remote/detail/wire_format.hpp"
#include <weir/etcd/etcd.pb.h>

namespace weir::detail {

/// etcd's calls, made on one of its members until that fails. For one actor.
class etcd_client {
public:
  etcd_client(std::vector<std::string> endpoints, const tls_options& tls);

  task<etcd::LeaseReply> grant(duration ttl, duration timeout);
  task<etcd::LeaseReply> renew(std::uint64_t lease, duration timeout);
  task<> revoke(std::uint64_t lease, duration timeout);

  /// The one key, or those from it up to `end`.
  task<etcd::RangeReply> read(const std::string& key, const std::string& end, duration timeout);

  /// As `registry::compare_and_set`, with etcd's own keys and revisions.
  task<bool> compare_and_set(const registry::record& wanted, duration timeout);

  /// Takes the place of any earlier watch.
  void watch(const std::string& key, const std::string& end, std::int64_t after_revision);
  [[nodiscard]] bool watching() const noexcept { return watch_ != nullptr; }

  /// The watch is over once this has thrown, or has given a reply that says so.
  task<etcd::WatchReply> next_from_watch();

  /// Has `next_from_watch` throw.
  void cancel_watch();

private:
  template <class Reply>
  task<Reply> call(const char* method, const proto& request, duration timeout);

  template <class Reply>
  task<Reply> reply_to(std::unique_ptr<grpc_replies> sent, std::uint64_t turn);

  void move_on(std::uint64_t turn);

  std::unique_ptr<grpc_client> client_;
  std::uint64_t turn_ = 0; // Counts the moves, so that calls which fail together make only one.
  std::unique_ptr<grpc_replies> watch_;
  std::uint64_t watch_turn_ = 0;
};

} // namespace weir::detail
