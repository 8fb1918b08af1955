#include "weir/streams/detail/distributing.hpp"

#include <fmt/core.h>

namespace weir::detail {

void check(const distribute_options& options) {
  if (options.attempts == 0 || options.patience <= duration::zero()
      || options.result_timeout <= duration::zero()) {
    throw error{errc::invalid_argument,
                "the attempts, patience and result_timeout of distribute must be above zero"};
  }
}

error no_result_within(duration limit) {
  return {errc::timeout,
          fmt::format("no result within {}; raise result_timeout if an element may take so long",
                      to_string(limit))};
}

void throw_missing_results(const std::string& worker) {
  throw error{errc::invalid_argument,
              fmt::format("worker {} gave fewer results than it had elements; a worker of "
                          "distribute must give one for each",
                          worker)};
}

void throw_no_worker(duration patience, const std::optional<error>& last_loss) {
  throw error{errc::unreachable,
              fmt::format("no worker has taken an element for {}{}{}", to_string(patience),
                          last_loss ? "; the last one lost was " : "",
                          last_loss ? last_loss->what() : "")};
}

} // namespace weir::detail
