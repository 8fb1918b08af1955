#include "weir/streams/detail/token_bucket.hpp"

#include "weir/streams/detail/ports.hpp"

#include <algorithm>
#include <cmath>

namespace weir::detail {
namespace {

constexpr std::chrono::milliseconds default_burst{10};

/// Keeps a rounding error from putting a token off.
constexpr double slack = 1e-12;

/// A double counts exactly up to here.
constexpr double max_burst = 1e15;

} // namespace

token_bucket::token_bucket(std::size_t count, duration period, std::optional<std::size_t> burst) {
  expect_at_least_one(std::min(count, burst.value_or(1)), "the count and burst of a throttle");
  expect_positive(period, "the period of a throttle");
  interval_ = period / static_cast<double>(count);
  burst_ = std::clamp(burst ? static_cast<double>(*burst) : std::floor(default_burst / interval_),
                      1.0, max_burst);
  tokens_ = burst_;
}

std::size_t token_bucket::refill(time_point moment) noexcept {
  if (moment > refilled_) {
    tokens_ = std::min(burst_, tokens_ + (moment - refilled_) / interval_);
  }
  refilled_ = moment;
  return static_cast<std::size_t>(tokens_ + slack);
}

time_point token_bucket::next_token() const noexcept {
  const auto wait = interval_ * (1 - slack - tokens_);
  return wait >= forever / 2
             ? never
             : later(refilled_, std::max(std::chrono::ceil<duration>(wait), duration{1}));
}

} // namespace weir::detail
