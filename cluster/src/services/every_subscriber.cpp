#include "targets.hpp"

#include "weir/actors/detail/waiting_send.hpp"
#include "weir/actors/when.hpp"

namespace weir::detail {
namespace {

class to_every_subscriber final : public routing {
public:
  to_every_subscriber(context& ctx, route_target to) : to_{std::move(to)}, subscribers_{ctx, to_} {}

  task<> pass(owned<letter> message) override {
    const signature_codec& codec = to_.codec->of(*message);
    std::vector<task<>> waits;
    for (const auto& each : subscribers_.current()) {
      endpoint& subscriber = each->actor.endpoint();
      owned<letter> copy = copy_of(*message, codec);
      if (subscriber.try_tell(copy) || !subscriber.alive()) {
        continue;
      }
      if (each->suspect()) {
        subscriber.bury(std::move(copy), errc::unreachable);
      } else if (task<> waiting = pass_on(subscriber, std::move(copy))) {
        waits.push_back(std::move(waiting));
      }
    }
    promise<void>{std::move(message->reply)}.set();
    return waits.empty() ? task<>{} : wait_for_all(std::move(waits));
  }

private:
  static task<> wait_for_all(std::vector<task<>> waits) { co_await when_all(std::move(waits)); }

  route_target to_;
  target_list subscribers_;
};

} // namespace

std::unique_ptr<routing> route_to_every_subscriber(context& ctx, route_target to) {
  return std::make_unique<to_every_subscriber>(ctx, std::move(to));
}

} // namespace weir::detail
