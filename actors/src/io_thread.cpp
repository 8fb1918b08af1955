#include "weir/actors/detail/io_thread.hpp"

#include "stop_signals.hpp"

#include "weir/actors/engine.hpp"

#include <asio/executor_work_guard.hpp>
#include <asio/io_context.hpp>
#include <asio/post.hpp>
#include <asio/signal_set.hpp>

#include <csignal>
#include <thread>

namespace weir::detail {

asio::io_context& io_thread() {
  // Never destroyed: its thread runs until the process ends.
  static asio::io_context* const context = [] {
    auto* made = new asio::io_context{1};
    std::thread{[made] {
      const auto keep_running = asio::make_work_guard(*made);
      made->run();
    }}.detach();
    return made;
  }();
  return *context;
}

struct stop_signals::waiter {
  asio::signal_set signals{io_thread(), SIGINT, SIGTERM};
  gate finished;
};

stop_signals::stop_signals(std::function<void(int)> on_signal)
    : waiter_{std::make_unique<waiter>()} {
  waiter_->signals.async_wait(
      [&self = *waiter_, on_signal = std::move(on_signal)](asio::error_code cancelled, int signal) {
        self.signals.clear();
        if (!cancelled) {
          on_signal(signal);
        }
        asio::post(io_thread(), [&self] { self.finished.open(); });
      });
}

stop_signals::~stop_signals() {
  gate cancelled;
  asio::post(io_thread(), [&] {
    waiter_->signals.cancel();
    cancelled.open();
  });
  cancelled.wait_until(never);
  waiter_->finished.wait_until(never);
}

} // namespace weir::detail
