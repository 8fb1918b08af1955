#include "event_loop.hpp"

#include "call_base.hpp"
#include "hand_over.hpp"

namespace weir::detail {
namespace {

/// The longest that events wait for a worker that has stopped polling to run a handler.
constexpr std::chrono::microseconds nap{400};

/// A worker that has polled as lately as this is between two polls, or in a short handler.
constexpr std::chrono::microseconds lately{50};

} // namespace

event_loop::event_loop(grpc::CompletionQueue& queue, engine* workers)
    : queue_{queue}, workers_{workers}, thread_{[this] { serve(); }} {
  if (workers_ != nullptr) {
    workers_->add_poller(*this);
  }
}

event_loop::~event_loop() {
  if (workers_ != nullptr) {
    workers_->remove_poller(*this);
  }
  queue_.Shutdown();
  thread_.join();
}

void event_loop::poll() noexcept {
  polled_at_.store(std::chrono::steady_clock::now(), std::memory_order_relaxed);
  if (const std::unique_lock lock{running_, std::try_to_lock}) {
    run_one(gpr_time_0(GPR_CLOCK_MONOTONIC));
  }
}

void event_loop::left_alone() noexcept {
  const std::scoped_lock lock{nap_mutex_};
  polled_at_.store({}, std::memory_order_relaxed);
  needed_.notify_one();
}

void event_loop::serve() {
  ::pthread_setname_np(::pthread_self(), "weir-network");
  for (;; stand_aside()) {
    const std::scoped_lock lock{running_};
    if (run_one(gpr_inf_future(GPR_CLOCK_MONOTONIC)) == grpc::CompletionQueue::SHUTDOWN) {
      return;
    }
  }
}

void event_loop::stand_aside() {
  std::unique_lock lock{nap_mutex_};
  while (std::chrono::steady_clock::now() - polled_at_.load(std::memory_order_relaxed) < lately) {
    needed_.wait_for(lock, nap);
  }
}

grpc::CompletionQueue::NextStatus event_loop::run_one(gpr_timespec deadline) {
  void* tag = nullptr;
  bool ok = false;
  const auto status = next_tag(queue_, tag, ok, deadline);
  if (status == grpc::CompletionQueue::GOT_EVENT) {
    // A copy, because a call's last completion destroys the call.
    completion{*taken_back(static_cast<completion*>(tag))}(ok);
  }
  return status;
}

} // namespace weir::detail
