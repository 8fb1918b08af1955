#pragma once

#include "layout.hpp"

#include "weir/actors.hpp"
#include "weir/cluster.hpp"
#include "weir/observe.hpp"

#include <counting.pb.h>
#include <prometheus/counter.h>

namespace soak {

using namespace std::chrono_literals;

/// What the kinds of work on one node share.
struct load {
  /// The driver expects every one of these to go on rising.
  [[nodiscard]] prometheus::Counter& counter(const std::string& kind) const;

  /// Runs `round` again and again in an actor of its own, and counts those that succeed. Each
  /// begins at the next `period` after the last, so a slow machine gets less work and not a
  /// backlog. Nothing limits a round's time: one that hangs is to be noticed.
  void repeat(const std::string& kind, weir::duration period, weir::callback<> round) const;

  weir::context& ctx;
  weir::node node;
  weir::cluster cluster;
  weir::observer observer;
  layout places;
  std::size_t index;
  std::string name; ///< No other process of this soak has it.
};

/// Waits for a multiple of `period`. Work that begins together costs far less in waking threads.
weir::task<> until_next(weir::duration period);

/// For what no fault can excuse. It ends the process, which the driver reports.
void require(bool holds, std::string_view promise);

/// Throws what `outcome` holds, unless that is the failure that was meant.
template <class T>
void expect_failure(const weir::result<T>& outcome, weir::errc meant) {
  require(!outcome, "what cannot succeed fails");
  if (outcome.error().code() != meant) {
    outcome.error().raise();
  }
}

counting::Query failing_query();

/// Asks for a reply that comes too late, and throws unless that times out.
weir::task<> time_out(weir::ref<weir::protocol<counting::Tally(counting::Query)>> asked);

/// Answers, at once or late, or throws, as it is asked to.
class servant {
public:
  using protocol = weir::protocol<counting::Tally(counting::Query)>;
  static constexpr int concurrency = 16;

  static weir::task<counting::Tally> on(counting::Query asked);
};

void start_local_load(const load& here);
void start_peer_load(const load& here);
void start_cluster_load(const load& here);
void start_channel_load(const load& here);

} // namespace soak
