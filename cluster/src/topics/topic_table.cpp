#include "topic_table.hpp"

#include "core.hpp"
#include "services/listings.hpp"

#include "weir/actors/detail/log.hpp"

#include <fmt/core.h>

namespace weir::detail {

topic_table::topic_table(std::shared_ptr<registry_view> view)
    : records_{std::move(view), keys::topics} {
}

std::vector<std::shared_ptr<listed_relay>> topic_table::relays(const topic_site& site,
                                                               unpacker unpack) {
  std::vector<std::shared_ptr<listed_relay>> found;
  const std::scoped_lock lock{mutex_};
  catch_up();
  for (auto each = entries_.lower_bound(site.folder);
       each != entries_.end() && each->first.starts_with(site.folder); ++each) {
    std::shared_ptr<listed_relay>& relay = each->second.by_type[unpack];
    if (!relay) {
      any_ref actor;
      if (const auto refusal = guarded([&] { actor = unpack(site.self(), each->second.packed); })) {
        log_info(site.core->actor().endpoint().home(),
                 fmt::format("{} is passed over: {}", each->first, refusal->what()));
      }
      relay = std::make_shared<listed_relay>(std::move(actor));
    }
    if (relay->actor && relay->actor.endpoint().alive()) {
      found.push_back(relay);
    }
  }
  return found;
}

task<> topic_table::follow() {
  for (;;) {
    co_await records_.news();
    const std::scoped_lock lock{mutex_};
    catch_up();
  }
}

void topic_table::catch_up() {
  std::vector<record> news;
  if (records_.has_news() && guarded([&] { news = records_.take(); })) {
    entries_.clear(); // The member has left.
  }
  for (const record& each : news) {
    if (each.erased) {
      entries_.erase(each.key);
    } else {
      v1::ActorRef packed = listing_in(each).actor;
      if (entry& known = entries_[each.key]; known.packed.token() != packed.token()) {
        known = {std::move(packed)};
      }
    }
  }
}

} // namespace weir::detail
