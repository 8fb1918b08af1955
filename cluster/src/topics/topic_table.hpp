#pragma once

#include "view.hpp"

#include "weir/cluster/detail/topic_site.hpp"

namespace weir::detail {

/// The actor through which one member's subscribers get a topic.
struct listed_relay {
  explicit listed_relay(any_ref found) noexcept : actor{std::move(found)} {}

  const any_ref actor; ///< Empty if it takes another type of message.
  std::atomic<time_point> suspect_until = time_point::min(); // It guards no other memory.
};

/// The relays of every topic, as the member last heard. It has nothing for a topic that has no
/// subscriber. Any thread may use it.
class topic_table {
public:
  explicit topic_table(std::shared_ptr<registry_view> view);

  /// A relay's ref lasts for as long as it is listed, which keeps what is sent to it in order.
  std::vector<std::shared_ptr<listed_relay>> relays(const topic_site& site, unpacker unpack);

  /// Never finishes. It lets go of relays that have gone while nothing is published.
  task<> follow();

private:
  struct entry {
    v1::ActorRef packed;
    std::map<unpacker, std::shared_ptr<listed_relay>> by_type{};
  };

  void catch_up();

  std::mutex mutex_;
  follower records_;
  std::map<std::string, entry> entries_;
};

} // namespace weir::detail
