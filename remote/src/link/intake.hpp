#pragma once

#include "lanes.hpp"

namespace weir::detail {

/// The types and channels that the peer has opened on a reader's present link, and the way from
/// them to local actors. It lives in the reader. What breaks the protocol throws.
class intake {
public:
  intake(context& ctx, node_core& node, lanes& waiting, const std::shared_ptr<link>& present)
      : ctx_{ctx}, node_{node}, lanes_{waiting}, link_{present} {}

  void declare(const v1::Signature& signature);
  void bind(const v1::Bind& request);
  void unbind(std::uint64_t id);
  void stop(const v1::Stop& request);

  /// A message that its actor cannot take fails alone.
  void deliver(const item& each);

  /// Each hears only after the messages that are still on their way to it.
  void tell_watchers(std::vector<remote_watcher> watchers, const exit_reason& reason,
                     const google::protobuf::Map<std::uint64_t, std::uint64_t>& backlog);

  /// Forgets it all, ready for the next link.
  void close();

private:
  owned<letter> open(in_channel& channel, const item& each);
  const signature_codec& codec_of_type(in_channel& channel, std::size_t type) const;

  context& ctx_;
  node_core& node_;
  lanes& lanes_;
  const std::shared_ptr<link>& link_;

  std::vector<v1::Signature> types_;
  std::map<std::uint64_t, std::shared_ptr<in_channel>> channels_;
  std::shared_ptr<in_channel> last_channel_;
};

} // namespace weir::detail
