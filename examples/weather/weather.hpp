#pragma once

#include "weir/actors/context.hpp"
#include "weir/actors/this_actor.hpp"
#include "weir/observe/observer.hpp"
#include "weir/remote/options.hpp"
#include "weir/streams/source.hpp"

#include <string>
#include <vector>

namespace weather {

struct job {
  std::string file; ///< If empty, made-up readings without end.
  unsigned nodes = 2;
  bool chaos = false;

  /// Workers that were started by hand, to use instead of starting any.
  std::vector<std::string> workers;
  weir::node_options network;
  weir::observe_options observe;
};

/// For `--chaos`: true about once in 40 MB, however the input is cut into blocks.
inline bool disaster_strikes(std::size_t block_bytes) {
  return weir::random() % 40'000'000 < block_bytes;
}

/// Prints the address of the dashboard, if there is one.
void announce(const weir::observer& observer);

/// Reads the file, has the workers summarise it, and prints the result.
weir::task<> coordinate(weir::context& ctx, job wanted);

/// Offers the stage "summarise" until it is stopped.
weir::task<> work(weir::context& ctx, job wanted);

/// Writes made-up readings to standard output: always the same ones. Returns an exit status.
int generate(std::uint64_t rows);

/// The same readings without end, some thousands at a time.
weir::source<std::string> endless_rows();

} // namespace weather
