#pragma once

#include "weir/actors/engine.hpp"

#include <grpcpp/completion_queue.h>

#include <atomic>
#include <thread>

namespace weir::detail {

/// Runs a completion queue's events, one at a time. Its own thread runs no user's code, so a node
/// that is busy on every worker still answers pings. While an idle worker keeps polling, that
/// thread stands aside, and a reply reaches its actor without waking anyone.
///
/// gRPC's callback API would sleep for 100 ms after each idle second.
class event_loop final : poller {
public:
  /// With no `workers`, only its own thread serves it.
  event_loop(grpc::CompletionQueue& queue, engine* workers);
  event_loop(const event_loop&) = delete;
  event_loop& operator=(const event_loop&) = delete;

  /// Shuts the queue, on which nothing more may start, and runs what is left.
  ~event_loop();

private:
  void poll() noexcept override;
  void left_alone() noexcept override;

  void serve();
  void stand_aside();
  grpc::CompletionQueue::NextStatus run_one(gpr_timespec deadline);

  grpc::CompletionQueue& queue_;
  engine* workers_;
  std::mutex running_;

  std::atomic<time_point> polled_at_{}; // A hint: the thread looks again within a nap.
  std::mutex nap_mutex_;
  std::condition_variable needed_;
  std::thread thread_;
};

} // namespace weir::detail
