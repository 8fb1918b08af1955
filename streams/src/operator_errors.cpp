#include "weir/streams/buffer.hpp"
#include "weir/streams/detail/consumers.hpp"
#include "weir/streams/detail/producing.hpp"
#include "weir/streams/distinct.hpp"
#include "weir/streams/timeout.hpp"

#include <fmt/core.h>

namespace weir::detail {

void expect_at_least_one(std::size_t count, const char* what) {
  if (count == 0) {
    throw error{errc::invalid_argument, fmt::format("{} must be at least 1", what)};
  }
}

void expect_positive(duration length, const char* what) {
  if (length <= duration::zero()) {
    throw error{errc::invalid_argument, fmt::format("{} must be longer than 0", what)};
  }
}

void check(const buffer_options& options) {
  expect_at_least_one(std::min(options.elements, options.bytes), "the size of a buffer");
}

void throw_spent() {
  throw error{errc::invalid_argument, "this source gave its elements away to an earlier run: "
                                      "use defer to make them afresh for each"};
}

void throw_too_many_keys(const distinct_options& limits) {
  throw error{errc::limit_exceeded,
              fmt::format("distinct met more than {} keys or {} bytes of them: raise its limits",
                          limits.elements, limits.bytes)};
}

void throw_overflow(const buffer_options& options) {
  throw error{errc::limit_exceeded, fmt::format("a buffer of {} elements or {} bytes overflowed",
                                                options.elements, options.bytes)};
}

void throw_timeout(const char* what, duration limit) {
  throw error{errc::timeout, fmt::format("the stream {} {}", what, weir::to_string(limit))};
}

void throw_nothing_to_reduce() {
  throw error{errc::not_found, "reduce met an empty stream: use fold to give it a first value"};
}

} // namespace weir::detail
