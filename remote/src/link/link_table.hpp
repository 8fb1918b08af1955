#pragma once

#include "link.hpp"

namespace weir::detail {

class remote_target;

/// Throws `errc::wrong_type` unless the packed actor speaks the protocol.
void check_protocol(const v1::ActorRef& packed, const protocol_codec& wanted, find_options options);

/// A node's links, by the incarnation of the peer, and its proxies for their actors.
class link_table {
public:
  explicit link_table(node_core& node) noexcept : node_{node} {}

  /// The link to the node of this actor, dialling if there is none. Throws once closed.
  std::shared_ptr<link> to(const v1::ActorRef& actor);

  /// Throws to refuse.
  std::shared_ptr<wire::call_listener> accept(const v1::Hello& hello,
                                              const std::shared_ptr<wire::call>& call);

  /// Returns true if the peer's reader has no link any more, and should stop.
  bool retire_reader(std::uint64_t peer, const link& last);

  /// For a reader that is going. Gives the links whose loss it may not have heard of.
  std::vector<std::shared_ptr<link>> remove_reader(std::uint64_t peer, const any_ref& reader);

  /// Equal refs give equal endpoints.
  endpoint_ptr unpack(const v1::ActorRef& packed, const protocol_codec& codec,
                      find_options options);
  void forget_target(const std::string& token);

  [[nodiscard]] std::vector<std::shared_ptr<link>> all() const;
  [[nodiscard]] bool has_backlog() const;
  void close();

private:
  struct peer_entry {
    reader_ref reader; // The same across links, which keeps their messages in order.
    std::shared_ptr<link> current{};
    std::vector<std::weak_ptr<link>> earlier{};
  };

  /// Gives the link, and whether it is new.
  std::pair<std::shared_ptr<link>, bool> current_or_new(std::uint64_t peer,
                                                        const std::string& address);

  peer_mutex mutex_of(std::uint64_t peer);

  node_core& node_;
  mutable std::mutex mutex_;
  std::map<std::uint64_t, peer_entry> peers_;
  std::unordered_map<std::string, std::weak_ptr<remote_target>> targets_;
  std::map<std::uint64_t, std::weak_ptr<std::mutex>> peer_mutexes_;
  std::size_t sweep_mutexes_at_ = 0;
  bool closed_ = false;
};

} // namespace weir::detail
