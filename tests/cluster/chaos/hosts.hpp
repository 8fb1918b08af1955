#pragma once

#include "support/program.hpp"

#include <deque>

namespace chaos {

/// Returns only in a network namespace of this process's own, which it enters by running the
/// program again. Exits with 77 if it may not make one.
void leave_the_real_network(char** argv);

/// Network namespaces with one address each. This process's own routes between them, and drops what
/// crosses a partition without a word. They go when their processes do.
class hosts {
public:
  explicit hosts(std::size_t count);

  [[nodiscard]] static std::string address(std::size_t host);

  /// A command that runs the rest of its arguments on the host.
  [[nodiscard]] support::strings launcher(std::size_t host) const;

  void block(std::size_t from, std::size_t to);
  void heal();

private:
  std::deque<support::program> holders_;
  support::strings rules_;
};

} // namespace chaos
