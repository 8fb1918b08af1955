#include "weir/testkit/world.hpp"

#include "simulation.hpp"

#include "weir/actors/detail/supervised.hpp"
#include "weir/actors/topic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <ranges>

namespace weir::test {
namespace {

std::optional<std::uint64_t> chosen_seed() {
  const char* variable = std::getenv("WEIR_SEED");
  const std::string_view text = variable != nullptr ? variable : "";
  if (text.empty()) {
    return std::nullopt;
  }
  std::uint64_t seed = 0;
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), seed);
  if (failure != std::errc{} || end != text.end()) {
    throw error{errc::invalid_argument,
                fmt::format("WEIR_SEED is \"{}\", but must be a whole number", text)};
  }
  return seed;
}

struct event_relay {
  using protocol = weir::protocol<void(event)>;

  void on(const event& happened) const { world_events.publish(happened); }

  topic<event> world_events;
};

} // namespace

world::world(std::uint64_t seed, const system_options& options)
    : system{options, std::make_unique<simulation>(seed)}, seed_{seed}, options_{options} {
}

world::~world() {
  shutdown();
}

machine& world::add_machine() {
  machine& added = *machines_.emplace_back(new machine{*this, options_});
  added.root().events().subscribe(added.spawn<event_relay>(event_relay{root().events()}));
  return added;
}

shutdown_report world::shutdown() {
  std::ranges::for_each(machines_, &machine::resume);
  std::vector<std::string> missed;
  for (const auto& each : machines_ | std::views::reverse) {
    std::ranges::move(each->shutdown().missed, std::back_inserter(missed));
  }
  shutdown_report report = system::shutdown();
  report.missed.insert(report.missed.end(), missed.begin(), missed.end());
  return report;
}

std::uint64_t world::dead_letters() const noexcept {
  std::uint64_t total = system::dead_letters();
  for (const auto& each : machines_) {
    total += each->dead_letters();
  }
  return total;
}

void world::advance(duration length) {
  if (detail::running_actor != nullptr) {
    throw error{errc::would_block, "an actor may not advance its world: use co_await weir::sleep"};
  }
  engine& clock = detail::endpoint_of(root()).engine();
  gate never_opened;
  clock.wait(never_opened, later(clock.now(), length));
}

duration world::elapsed() const noexcept {
  return detail::endpoint_of(root()).engine().now().time_since_epoch();
}

void explore(std::uint64_t seeds, const std::function<void(world&)>& test) {
  const std::optional<std::uint64_t> chosen = chosen_seed();
  for (std::uint64_t tried = 0; tried < (chosen ? 1 : seeds); ++tried) {
    const std::uint64_t seed = chosen.value_or(tried + 1);
    try {
      world fresh{seed};
      test(fresh);
    } catch (...) {
      fmt::print(stderr, "weir: failed with seed {0}; WEIR_SEED={0} runs it again\n", seed);
      throw;
    }
  }
}

void inject_crash(const any_ref& actor, const std::exception_ptr& exception) {
  detail::inject_crash(actor.endpoint(), error::from(exception));
}

} // namespace weir::test
