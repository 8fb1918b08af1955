#pragma once

#include "weir/actors/context.hpp"
#include "weir/remote/node.hpp"

// The untyped parts of a topic.
namespace weir::detail {

class cluster_core;

using unpacker = any_ref (*)(const node& self, const v1::ActorRef& packed);

/// One topic, as one member has it.
struct topic_site {
  using letter_maker = std::function<owned<letter>()>;

  void publish(unpacker unpack, const letter_maker& copy) const;
  static task<> send(topic_site site, unpacker unpack, letter_maker copy);

  [[nodiscard]] const node& self() const noexcept;
  [[nodiscard]] context& parent() const noexcept;

  /// The topic's one relay for messages of `type`, for as long as anyone holds it.
  std::shared_ptr<void> relay(const std::type_info& type,
                              const std::function<std::shared_ptr<void>()>& make) const;

  std::shared_ptr<cluster_core> core;
  std::string folder;
};

/// A relay's place in the registry. When this goes, the relay is taken out and later stopped.
class topic_listing {
public:
  topic_listing(topic_site site, any_ref relay, v1::ActorRef packed);
  topic_listing(const topic_listing&) = delete;
  topic_listing& operator=(const topic_listing&) = delete;
  ~topic_listing();

  /// Finishes once the registry has it, and each member has heard or has had its time.
  task<> announce();

private:
  topic_site site_;
  any_ref relay_;
  v1::ActorRef packed_;
  std::string key_;
  std::atomic<std::uint64_t> announced_ = 0; // The revision that they have heard of.
};

} // namespace weir::detail
