#include "targets.hpp"

#include "beacon.hpp"
#include "core.hpp"
#include "listings.hpp"

#include "weir/actors/detail/log.hpp"
#include "weir/actors/detail/watcher_list.hpp"

#include <fmt/core.h>

namespace weir::detail {

target_list::target_list(context& ctx, const route_target& to)
    : ctx_{ctx}, to_{to}, records_{to.core->view, service_folder(to.name)} {
  ctx.launch(follow());
}

const std::vector<std::shared_ptr<listed_actor>>& target_list::current() {
  if (records_.has_news()) {
    for (const record& each : records_.take()) {
      std::erase_if(all_, [&](const auto& known) { return known->key == each.key; });
      ctx_.cancel(each.key);
      if (!each.erased) {
        add(listing_in(each));
      }
    }
  }
  return all_;
}

future<> target_list::arrival() {
  auto [added, addition] = make_promise<void>();
  add_waiter(waiting_, std::move(added));
  return std::move(addition);
}

void target_list::suspect(listed_actor& which) const {
  which.suspect_until = now() + to_.core->options.lease * 2;
}

task<> target_list::follow() {
  for (;;) {
    co_await records_.news();
    current();
  }
}

void target_list::add(const listing& found) {
  any_ref actor;
  if (const auto refusal = guarded([&] { actor = to_.unpack(to_.core->self, found.actor); })) {
    log_info(endpoint_of(ctx_).home(),
             fmt::format("{} is passed over: {}", found.key, refusal->what()));
    return;
  }
  all_.push_back(std::make_shared<listed_actor>(listed_actor{
      found.key, std::move(actor), found.leaving, use_of_replicas_at(*to_.core, found.address)}));
  ctx_.launch(mind(all_.back()), found.key);
  ++arrivals_;
  for (promise<void>& each : std::exchange(waiting_, {})) {
    each.set();
  }
}

task<> target_list::mind(std::shared_ptr<listed_actor> which) const {
  do {
    co_await which->actor.stopped();
    suspect(*which);
    co_await sleep(to_.core->options.lease);
  } while (which->actor.endpoint().alive());
}

owned<letter> copy_of(letter& message, const signature_codec& codec) {
  owned<letter> copy = codec.make_letter();
  codec.message_in(*copy)->CheckTypeAndMergeFrom(*codec.message_in(message));
  inherit_caller(*copy);
  if (active_trace != nullptr) {
    set_trace(*copy, trace_ptr{active_trace});
  }
  return copy;
}

} // namespace weir::detail
