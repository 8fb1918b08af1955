#include "weir/streams/detail/grouping.hpp"
#include "weir/streams/fan/split.hpp"

#include <fmt/core.h>

namespace weir::detail {

std::exception_ptr exception_of(const error& failure) noexcept {
  try {
    failure.raise();
  } catch (...) {
    return std::current_exception();
  }
}

void throw_used_twice(const char* what) {
  throw error{
      errc::invalid_argument,
      fmt::format("{} can be run only once; to share it, use broadcast or a broadcast_hub", what)};
}

void throw_no_such_branch(std::size_t index, std::size_t branches) {
  throw error{errc::invalid_argument,
              fmt::format("partition chose sink {}, but has only sinks 0 to {}",
                          static_cast<std::ptrdiff_t>(index), branches - 1)};
}

void throw_too_many_groups(const group_options& limits) {
  throw error{errc::limit_exceeded,
              fmt::format("group_by met more than {} keys: raise max_groups", limits.max_groups)};
}

void throw_backlog_full(const group_options& limits, std::size_t open, std::size_t unopened) {
  throw error{errc::limit_exceeded,
              fmt::format("group_by cannot go on: only {} groups are read at a time, and {} more "
                          "have filled max_backlog ({} elements) or max_backlog_bytes ({}): read "
                          "all the groups at once, or raise those limits",
                          open, unopened, limits.max_backlog, limits.max_backlog_bytes)};
}

} // namespace weir::detail
