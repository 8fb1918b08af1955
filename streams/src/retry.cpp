#include "weir/streams/retry.hpp"

namespace weir::detail {

std::optional<time_point> retry_plan::ended(const std::exception_ptr& failure, time_point moment,
                                            std::uint64_t dice) {
  const bool wanted =
      failure ? !options_.when || options_.when(error::from(failure)) : after_completion_;
  const std::uint64_t in_a_row = streak_.failed(moment, options_.backoff);
  if (!wanted || !options_.allows_more_than(in_a_row)) {
    return std::nullopt;
  }
  return later(moment, options_.backoff.delay(in_a_row, dice));
}

} // namespace weir::detail
