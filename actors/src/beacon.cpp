#include "beacon.hpp"

#include "runtime.hpp"

#include "weir/actors/detail/inspection.hpp"

#include <algorithm>

namespace weir::detail {
namespace {

std::atomic<std::uint64_t> boards_made = 0;

} // namespace

beacon_board::beacon_board() noexcept : id_{++boards_made} {
}

beacon* beacon_board::light() noexcept {
  // The thread has a share too, because an actor's last turn may end its system.
  thread_local std::shared_ptr<beacon> kept;
  const std::scoped_lock lock{mutex_};
  const auto place = static_cast<std::size_t>(
      std::ranges::find(threads_, std::this_thread::get_id()) - threads_.begin());
  if (place == threads_.size()) {
    threads_.push_back(std::this_thread::get_id());
    beacons_.emplace_back(std::make_shared<beacon>())->board = id_;
  }
  kept = beacons_[place];
  return own = kept.get();
}

std::vector<std::shared_ptr<beacon>> beacon_board::all() const {
  const std::scoped_lock lock{mutex_};
  return beacons_;
}

activity_meter::activity_meter(context& inside) : anchor_{inside.self()} {
  anchor_.endpoint().home().beacons().watch(+1);
}

activity_meter::~activity_meter() {
  anchor_.endpoint().home().beacons().watch(-1);
}

std::vector<thread_activity> activity_meter::sample() const {
  std::vector<thread_activity> threads;
  for (const auto& each : anchor_.endpoint().home().beacons().all()) {
    const beacon::tally& counted = *each->current.load();
    const envelope_type* message = counted.message.load();
    threads.push_back({counted.actor.load(), counted.type.load(),
                       message != nullptr ? message->name : std::string_view{},
                       counted.chores.load() + counted.messages.load()});
  }
  return threads;
}

std::map<std::string_view, std::uint64_t> activity_meter::messages() const {
  std::map<std::string_view, std::uint64_t> totals;
  for (const auto& each : anchor_.endpoint().home().beacons().all()) {
    for (const beacon::tally& counted : each->tallies) {
      if (const std::uint64_t count = counted.messages.load(); count > 0) {
        const actor_type* type = counted.type.load();
        totals[type != nullptr ? type->name : "other"] += count;
      }
    }
  }
  return totals;
}

std::uint64_t activity_meter::dead_letters() const noexcept {
  return anchor_.endpoint().home().dead_letters();
}

} // namespace weir::detail
