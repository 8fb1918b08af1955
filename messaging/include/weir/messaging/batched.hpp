#pragma once

#include "weir/actors/blocking.hpp"
#include "weir/messaging/connector.hpp"
#include "weir/streams/detail/ports.hpp"
#include "weir/streams/run.hpp"

#include <span>

// Makes a sink of a client library that blocks.
namespace weir::messaging {

/// One connection. It is made and called on the pool for blocking work, one call at a time.
template <class T>
class batch_writer {
public:
  virtual ~batch_writer() = default;

  /// Returns once the batch is safe, having refused any message that the system rejects. The rest
  /// are then acknowledged. A throw fails the stream, and drops those not yet answered.
  virtual void write(std::span<message<T>> batch) = 0;
};

template <class T>
using open_writer = std::function<std::unique_ptr<batch_writer<T>>()>;

namespace detail {

/// Gathers the next batch while one is written, so batches grow with the load and add no delay.
template <class T>
class batching {
public:
  batching(any_stage<message<T>> upstream, open_writer<T> open, std::size_t batch, on_ready ready,
           run_scope& scope)
      : upstream_{std::move(upstream)}, batch_{batch}, scope_{scope} {
    begin([client = client_, open = std::move(open), ready = std::move(ready)] {
      *client = open();
      if (ready) {
        ready();
      }
    });
  }
  batching(batching&&) noexcept = default;

  // Closing may block too. A call whose future is dropped is skipped, but destroyed on the pool.
  ~batching() {
    if (client_) {
      weir::detail::guarded(
          [this] { static_cast<void>(blocking([client = std::move(client_)] {})); });
    }
  }

  progress advance(std::size_t budget) {
    if (writing_ && writing_.done()) {
      std::exchange(writing_, {}).take();
    }
    progress state = progress::waiting;
    if (!ended_ && gathered_.size() < batch_ && bytes_ < max_bytes) {
      state = upstream_.pull(std::min(budget, batch_ - gathered_.size()), [&](message<T>&& each) {
        bytes_ += each.byte_size();
        gathered_.push_back(std::move(each));
        return bytes_ < max_bytes;
      });
      ended_ = state == progress::done;
    }
    if (!writing_ && !gathered_.empty()) {
      write_gathered();
      return progress::ready;
    }
    if (ended_ && !writing_) {
      return progress::done;
    }
    return weir::detail::ready_if(state == progress::ready);
  }

  void result() const noexcept {}

private:
  static constexpr std::size_t max_bytes = std::size_t{8} << 20U;

  void write_gathered() {
    const std::size_t count = gathered_.size();
    bytes_ = 0;
    begin([client = client_, given = std::exchange(gathered_, {})]() mutable {
      std::vector<message<T>> batch = std::move(given); // Dropped before a failure is heard of.
      (*client)->write(batch);
      for (message<T>& each : batch) {
        each.ack();
      }
    });
    gathered_.reserve(count);
  }

  template <class Work>
  void begin(Work work) {
    writing_ = weir::detail::as_task(blocking(std::move(work)));
    scope_.start(writing_);
  }

  any_stage<message<T>> upstream_;
  std::size_t batch_;
  run_scope& scope_;
  std::shared_ptr<std::unique_ptr<batch_writer<T>>> client_ =
      std::make_shared<std::unique_ptr<batch_writer<T>>>();
  std::vector<message<T>> gathered_;
  std::size_t bytes_ = 0;
  task<> writing_;
  bool ended_ = false;
};

} // namespace detail

/// The sink that gives batches of up to `batch` messages, or about 8 MiB, to the writer that `open`
/// makes for each run. A cancel does not interrupt the batch that is being written.
template <class T>
sink<message<T>> batched(open_writer<T> open, std::size_t batch, on_ready ready = {}) {
  weir::detail::expect_at_least_one(batch, "a batch");
  return terminal_operation([open = std::move(open), batch, ready = std::move(ready)](
                                any_stage<message<T>> upstream, run_scope& scope) {
    return detail::batching<T>{std::move(upstream), open, batch, ready, scope};
  });
}

} // namespace weir::messaging
