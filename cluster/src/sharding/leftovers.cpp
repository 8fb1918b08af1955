#include "leftovers.hpp"

#include "answers.hpp"

#include "weir/actors/trace.hpp"
#include "weir/actors/when.hpp"

namespace weir::detail {
namespace {

struct leftover {
  const std::string* id;
  owned<letter> message;
  std::uint64_t ask;
};

struct for_one_route {
  sender_door door; ///< Empty if their route is not known.
  std::vector<leftover> messages{};
};

v1::GivenBack given_back(const leftover& unhandled, const definition& kind) {
  const definition::message_type& type = kind.type_of(*unhandled.message);
  v1::GivenBack made;
  made.set_ask(unhandled.ask);
  v1::EntityItem& item = *made.mutable_item();
  item.set_entity(*unhandled.id);
  item.set_type(type.hash);
  type.codec->message_in(*unhandled.message)->SerializeToString(item.mutable_payload());
  item.set_trace(trace_bytes(*unhandled.message));
  return made;
}

/// Gives false only if the route will never send them. One that has stopped cannot have, as long as
/// the shard has had no other owner.
task<bool> offer(const for_one_route& returned, const definition& kind, const lease& held) {
  const sender_door& door = returned.door;
  if (!door || !door.endpoint().alive()) {
    co_return false;
  }
  for (const leftover& each : returned.messages) {
    door.tell(given_back(each, kind));
  }
  v1::Detach last;
  last.set_gives_back(true);
  const auto taken = co_await door.try_ask(last, kind.options.stop_deadline);
  co_return taken || !held.serves(now())
      || (taken.error().code() != errc::stopped && door.endpoint().alive());
}

task<> hand_on(for_one_route returned, const route_table& own_routes, const lease& held) {
  if (!co_await offer(returned, own_routes.queues.front()->kind(), held)) {
    for (leftover& each : returned.messages) {
      entity_at(own_routes, *each.id)->tell(std::move(each.message));
    }
  }
}

} // namespace

task<> give_back(std::vector<unhandled_messages> all, const sender_list& senders,
                 const route_table& own_routes, std::shared_ptr<const lease> held) {
  std::vector<for_one_route> by_route;
  for (unhandled_messages& each : all) {
    std::vector<owned<letter>> letters = co_await std::move(each.letters);
    for (owned<letter>& message : letters) {
      const auto to =
          message->reply ? recall(*message) : return_address{senders.origin_of(*message), 0};
      if (!to) {
        entity_at(own_routes, each.id)->bury(std::move(message), errc::stopped);
        continue;
      }
      const auto known = std::ranges::find(by_route, to->door, &for_one_route::door);
      (known != by_route.end() ? *known : by_route.emplace_back(for_one_route{to->door}))
          .messages.push_back({&each.id, std::move(message), to->ask});
    }
  }
  std::vector<task<>> handing_on;
  handing_on.reserve(by_route.size());
  for (for_one_route& each : by_route) {
    handing_on.push_back(hand_on(std::move(each), own_routes, *held));
  }
  co_await when_all(std::move(handing_on));
}

} // namespace weir::detail
