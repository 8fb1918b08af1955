#include "weir/streams/detail/work_ledger.hpp"

#include "weir/streams/distribute.hpp"

#include <fmt/core.h>

namespace weir::detail {
namespace {

// What one worker may hold. Two elements always fit, so that it has the next while it works.
constexpr std::size_t max_given = 1024;
constexpr std::size_t max_given_bytes = std::size_t{2} * 1024 * 1024;

/// Longer than a round trip between data centres, and short enough to keep the load even.
constexpr std::chrono::milliseconds prompt{100};

/// Results wait for older ones. Room for this many shares keeps the workers busy meanwhile.
constexpr std::size_t shares_held = 2;

} // namespace

std::size_t work_ledger::room(std::size_t workers) const noexcept {
  const std::size_t shares = shares_held * std::max<std::size_t>(workers, 1);
  const std::size_t unassigned = end() - fresh_;
  const std::size_t given = entries_.size() - unassigned;
  // Reading ahead only as far as the workers have shown that they can take.
  const std::size_t most = std::min(shares * max_given, 2 * given + shares);
  const bool too_big = entries_.size() >= 2 * shares && bytes_ >= shares * max_given_bytes;
  return too_big ? 0 : most - std::min(most, entries_.size());
}

void work_ledger::admit(std::size_t bytes) {
  entries_.push_back({bytes});
  bytes_ += bytes;
}

std::optional<work_ledger::position> work_ledger::assign(account& worker, time_point now) {
  if (!has_unassigned()) {
    return std::nullopt;
  }
  const position next = returned_.empty() ? fresh_ : *returned_.begin();
  if (!worker.given.empty()
      && (at(next).suspect || at(worker.given.front().first).suspect
          || worker.given.size() >= worker.limit
          || (worker.given.size() >= 2 && worker.bytes >= max_given_bytes))) {
    return std::nullopt;
  }
  if (returned_.erase(next) == 0) {
    ++fresh_;
  }
  worker.given.emplace_back(next, now);
  worker.bytes += at(next).bytes;
  return next;
}

work_ledger::position work_ledger::finish(account& worker, time_point now) {
  if (worker.given.empty()) {
    throw error{errc::invalid_argument,
                "a worker of distribute gave more results than it had elements"};
  }
  const auto [element, since] = worker.given.front();
  worker.given.pop_front();
  worker.bytes -= at(element).bytes;
  worker.limit = std::clamp<std::size_t>(now - since < prompt ? worker.limit + 1 : worker.limit - 1,
                                         2, max_given);
  return element;
}

void work_ledger::take_back(account& worker, const error* cause) {
  const account lost = std::exchange(worker, {});
  for (const auto& [element, since] : lost.given) {
    returned_.insert(element);
    if (cause == nullptr) {
      continue;
    }
    at(element).suspect = true;
    if (lost.given.size() == 1 && ++at(element).losses >= attempts_) {
      throw error{errc::crashed,
                  fmt::format("element {} of the stream made a worker fail {} times, last {}",
                              element + 1, attempts_, cause->what()),
                  *cause};
    }
  }
}

void work_ledger::retire() noexcept {
  bytes_ -= entries_.front().bytes;
  entries_.pop_front();
  ++oldest_;
}

void throw_no_worker(duration patience, const std::optional<error>& last_loss) {
  throw error{errc::unreachable,
              fmt::format("no worker has taken an element for {}{}{}", to_string(patience),
                          last_loss ? "; the last one lost was " : "",
                          last_loss ? last_loss->what() : "")};
}

} // namespace weir::detail
