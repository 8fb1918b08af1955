#include "weir/streams/detail/work_ledger.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace weir::detail {
namespace {

/// What one worker may hold, as elements or as the results expected of them. Two always fit.
constexpr std::size_t max_given_bytes = std::size_t{2} * 1024 * 1024;

/// Results wait for older ones. Room for this many shares keeps the workers busy meanwhile.
constexpr std::size_t shares_held = 2;

bool is_full(const work_ledger::account& worker) noexcept {
  const std::size_t count = worker.given.size();
  return count >= worker.pace.limit()
         || (count >= 2
             && std::max(worker.bytes, count * worker.last_result_bytes) >= max_given_bytes);
}

} // namespace

std::size_t work_ledger::room(std::size_t workers) const noexcept {
  const std::size_t shares = shares_held * std::max<std::size_t>(workers, 1);
  const std::size_t given = fresh_ - oldest_;
  // Reading ahead only as far as the workers have shown that they can take.
  const std::size_t most = std::min(shares * worker_pace::max_limit, 2 * given + shares);
  const bool too_big = entries_.size() >= 2 * shares && bytes_ >= shares * max_given_bytes;
  return too_big || poisoning_ ? 0 : most - std::min(most, entries_.size());
}

void work_ledger::admit(std::size_t bytes) {
  entries_.push_back({bytes});
  bytes_ += bytes;
}

std::optional<work_ledger::position> work_ledger::assign(account& worker, time_point now) {
  if (!has_unassigned()) {
    return std::nullopt;
  }
  const position element = next();
  if (worker.idle()) {
    worker.silent_since = now;
  } else if (is_suspect(element) || is_suspect(worker.given.front().first) || is_full(worker)) {
    return std::nullopt;
  }
  if (returned_.erase(element) == 0) {
    ++fresh_;
  }
  worker.given.emplace_back(element, now);
  worker.bytes += at(element).bytes;
  return element;
}

work_ledger::position work_ledger::finish(account& worker, std::size_t result_bytes,
                                          time_point now) {
  if (worker.idle()) {
    throw error{errc::invalid_argument,
                "a worker of distribute gave more results than it had elements"};
  }
  const auto [element, since] = worker.given.front();
  const std::size_t element_bytes = std::exchange(at(element).bytes, result_bytes);
  bytes_ = bytes_ - element_bytes + result_bytes;
  worker.given.pop_front();
  worker.bytes -= element_bytes;
  worker.last_result_bytes = result_bytes;
  worker.silent_since = now;
  worker.failing = false;
  worker.pace.finished(since, now);
  return element;
}

time_point work_ledger::flush_due(const account& worker, bool upstream_ended) const {
  const bool gets_no_more =
      ((upstream_ended || poisoning_) && !has_unassigned())
      || (worker.pace.batches() && !worker.idle() && is_suspect(worker.given.front().first));
  return worker.silent_for(gets_no_more ? duration::zero() : worker.pace.linger());
}

void work_ledger::take_back(account& worker) {
  for (const auto& [element, since] : worker.given) {
    returned_.insert(element);
  }
  worker.given.clear();
  worker.bytes = 0;
}

void work_ledger::lose(account& worker, const error& cause, bool sound_worker_is_busy) {
  const bool telling = worker.given.size() == 1 && !(worker.failing && sound_worker_is_busy);
  for (const auto& [element, since] : worker.given) {
    at(element).suspect = true;
    if (telling && ++at(element).losses >= attempts_ && element < poison_) {
      poison_ = element;
      poisoning_.emplace(
          errc::crashed,
          fmt::format("element {} of the stream made a worker fail {} times, last {}", element + 1,
                      attempts_, cause.what()),
          cause);
    }
  }
  take_back(worker);
  worker.failing = true;
  worker.pace.lost();
}

void work_ledger::retire() noexcept {
  bytes_ -= entries_.front().bytes;
  entries_.pop_front();
  ++oldest_;
}

} // namespace weir::detail
