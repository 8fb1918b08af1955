#include "trial.hpp"

#include <fmt/format.h>

#include <csignal>
#include <thread>

namespace soak {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;
using std::this_thread::sleep_for;

/// Many times what a recovery takes, so that only a hang misses it.
constexpr auto recovery_patience = 90s;

} // namespace

trial::trial(const layout& places, std::uint64_t seed)
    : dice_{seed}, sample_log_{places.folder / "samples.csv"} {
  sample_log_ << "seconds,node";
  for (const resource& each : resources) {
    sample_log_ << ',' << each.name;
  }
  sample_log_ << '\n';
  for (std::size_t each = 0; each < node_names.size(); ++each) {
    members_.emplace_back(places, each);
  }
}

void trial::strike() {
  // Some are over before anyone notices, and some outlast a lease.
  const auto length = 1ms * (200 + dice_() % 9000);
  const auto say = [&](const char* signal, const member& victim) {
    fmt::print(stderr, "fault {}: {} to {}, for {} ms\n", faults, signal, victim.name(),
               length.count());
  };
  // The first is always a kill, so that even a short run has one.
  if (const auto kind = faults++ == 0 ? 0 : dice_() % 5; kind < 3) {
    member& victim = members_.back();
    say(kind < 2 ? "SIGKILL" : "SIGTERM", victim);
    victim.end(kind < 2 ? SIGKILL : SIGTERM);
    sleep_for(length);
    victim.start();
  } else {
    const member& victim = members_[dice_() % members_.size()];
    say("SIGSTOP", victim);
    victim.freeze();
    sleep_for(length);
    victim.thaw();
  }
}

void trial::await_progress() {
  const auto began = steady_clock::now();
  std::array<std::optional<progress>, node_names.size()> before;
  for (;; sleep_for(500ms)) {
    strings awaited;
    for (std::size_t each = 0; each < members_.size(); ++each) {
      const auto present = members_[each].read();
      if (present && !before[each]) {
        before[each] = present->done;
      }
      if (const strings kinds =
              present ? stalled(*before[each], present->done) : strings{"metrics"};
          !kinds.empty()) {
        awaited.push_back(fmt::format("{} on {}", fmt::join(kinds, ", "), members_[each].name()));
      }
    }
    longest_recovery =
        std::max<decltype(longest_recovery)>(longest_recovery, steady_clock::now() - began);
    if (awaited.empty()) {
      return;
    }
    if (steady_clock::now() > began + recovery_patience) {
      throw std::runtime_error{fmt::format("no progress in {}", fmt::join(awaited, "; "))};
    }
  }
}

void trial::watch(std::chrono::seconds length) {
  for (const auto end = steady_clock::now() + length; steady_clock::now() < end;) {
    sleep_for(1s);
    for (std::size_t each = 0; each < members_.size(); ++each) {
      if (const auto present = members_[each].read(); present && each < survivors) {
        samples[each].push_back(present->held);
        done[each] = present->done;
        sample_log_ << fmt::format("{},{},{:.0f}\n", (steady_clock::now() - started_) / 1s,
                                   members_[each].name(), fmt::join(present->held, ","))
                    << std::flush;
      }
    }
  }
}

void trial::finish() {
  for (member& each : members_) {
    each.end(SIGKILL);
  }
}

} // namespace soak
