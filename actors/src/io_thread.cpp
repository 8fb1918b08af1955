#include "weir/actors/detail/io_thread.hpp"

#include "stop_signals.hpp"

#include "weir/actors/detail/watched.hpp"
#include "weir/actors/engine.hpp"

#include <asio/executor_work_guard.hpp>
#include <asio/io_context.hpp>
#include <asio/posix/stream_descriptor.hpp>
#include <asio/post.hpp>
#include <asio/signal_set.hpp>

#include <csignal>
#include <mutex>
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

struct watched::registration {
  std::mutex mutex;
  asio::posix::stream_descriptor file{io_thread()};
};

watched::watched(descriptor file) : number_{file.get()} {
  try {
    registration_ = std::make_unique<registration>();
    registration_->file.assign(number_);
  } catch (const std::system_error& failure) {
    throw error{errc::io, std::string{"cannot wait for input or output: "} + failure.what()};
  }
  file.release();
}

watched::~watched() = default;

future<> watched::ready(direction way) {
  using asio::posix::descriptor_base;
  auto [done, outcome] = make_promise<>();
  const std::scoped_lock lock{registration_->mutex};
  registration_->file.async_wait(
      way == direction::in ? descriptor_base::wait_read : descriptor_base::wait_write,
      [waiter = std::move(done)](asio::error_code /*shown by the next call*/) mutable {
        waiter.set();
      });
  return std::move(outcome);
}

} // namespace weir::detail
