#include "blocking_pool.hpp"

#include <algorithm>
#include <thread>
#include <utility>

namespace weir::detail {
namespace {

constexpr std::chrono::seconds idle_lifetime{10};
constexpr std::chrono::seconds stop_patience{1};

} // namespace

blocking_pool::blocking_pool(unsigned max_threads) : max_threads_{std::max(max_threads, 1U)} {
}

void blocking_pool::offload(job& work) {
  std::unique_lock lock{state_->mutex};
  if (state_->queue.size() >= state_->idle && state_->threads < max_threads_) {
    std::thread{[state = state_] { state->serve(); }}.detach();
    ++state_->threads;
  }
  state_->queue.push_back(&work);
  lock.unlock();
  state_->work_or_stop.notify_one();
}

void blocking_pool::stop() noexcept {
  std::unique_lock lock{state_->mutex};
  if (!std::exchange(state_->stopped, true)) {
    state_->work_or_stop.notify_all();
    state_->thread_ended.wait_for(lock, stop_patience, [this] { return state_->threads == 0; });
  }
}

void blocking_pool::join() noexcept {
  stop();
  std::unique_lock lock{state_->mutex};
  state_->thread_ended.wait(lock, [this] { return state_->threads == 0; });
}

void blocking_pool::shared::serve() {
  std::unique_lock lock{mutex};
  for (;;) {
    ++idle;
    work_or_stop.wait_for(lock, idle_lifetime, [this] { return stopped || !queue.empty(); });
    --idle;
    if (queue.empty()) {
      break;
    }
    job* work = queue.front();
    queue.pop_front();
    lock.unlock();
    work->run();
    lock.lock();
  }
  --threads;
  thread_ended.notify_all();
}

} // namespace weir::detail
