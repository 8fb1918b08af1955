#include "weir/messaging/detail/handler.hpp"

#include "weir/streams/sinks.hpp"

namespace weir::messaging::detail {

task<> run_jobs(source<job> jobs, std::size_t concurrency) {
  const auto start = [](job each) { return std::move(each.work); };
  if (concurrency == 1) {
    return std::move(jobs) | map_async(1, start) | ignore();
  }
  // A message without a key waits for no other. Keys whose hashes collide only wait needlessly.
  const auto lane = [unkeyed = std::size_t{0}](const job& each) mutable {
    return each.about.key().empty() ? ++unkeyed : std::hash<std::string>{}(each.about.key());
  };
  return std::move(jobs) | map_async_by_key(concurrency, lane, start) | ignore();
}

} // namespace weir::messaging::detail
