#pragma once

#include "weir/actors/blocking.hpp"
#include "weir/messaging/connector.hpp"
#include "weir/streams/detail/ports.hpp"
#include "weir/streams/run.hpp"

#include <span>

// Makes a sink of a client library that blocks.
namespace weir::messaging {

/// One connection, for messages or for batches of records: see also `record_writer`. It is made and
/// called on the pool for blocking work, one call at a time.
template <class T>
class batch_writer {
public:
  virtual ~batch_writer() = default;

  /// Returns once the batch is safe, having refused any message that the system rejects. The rest
  /// are then acknowledged. A throw fails the stream, and drops those not yet answered.
  virtual void write(std::span<T> batch) = 0;
};

template <class T>
using open_writer = std::function<std::unique_ptr<batch_writer<T>>()>;

namespace detail {

/// Gathers the next batch while one is written, so batches grow with the load and add no delay.
template <class T>
class batching {
  using messages = std::vector<T>;

public:
  batching(any_stage<T> upstream, open_writer<T> open, std::size_t batch, on_ready ready,
           run_scope& scope)
      : upstream_{std::move(upstream)}, batch_{batch}, scope_{scope} {
    begin([client = client_, open = std::move(open), ready = std::move(ready)] {
      *client = open();
      if (ready) {
        ready();
      }
      return messages{};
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
      // Answering and freeing happen here, while the writer is busy with the next batch.
      messages written = std::exchange(writing_, {}).take();
      write_gathered();
      for (T& each : written) {
        each.ack();
      }
    }
    progress state = progress::waiting;
    if (!ended_ && count_ < batch_ && bytes_ < max_bytes) {
      state = upstream_.pull(std::min(budget, batch_ - count_), [&](T&& each) {
        bytes_ += each.byte_size();
        count_ += count_of(each);
        gathered_.push_back(std::move(each));
        return count_ < batch_ && bytes_ < max_bytes;
      });
      ended_ = state == progress::done;
    }
    if (write_gathered() || (writing_ && writing_.done())) {
      return progress::ready;
    }
    return ended_ && !writing_ ? progress::done : weir::detail::ready_if(state == progress::ready);
  }

  void result() const noexcept {}

private:
  static constexpr std::size_t max_bytes = std::size_t{8} << 20U;

  static std::size_t count_of([[maybe_unused]] const T& element) noexcept {
    if constexpr (is_message<T>) {
      return 1;
    } else {
      return element.size();
    }
  }

  bool write_gathered() {
    if (writing_ || gathered_.empty()) {
      return false;
    }
    const std::size_t count = gathered_.size();
    count_ = bytes_ = 0;
    begin([client = client_, given = std::exchange(gathered_, {})]() mutable {
      messages batch = std::move(given); // So that it is dropped before a failure is heard of.
      (*client)->write(batch);
      return batch;
    });
    gathered_.reserve(count);
    return true;
  }

  template <class Work>
  void begin(Work work) {
    writing_ = weir::detail::as_task(blocking(std::move(work)));
    scope_.start(writing_);
  }

  any_stage<T> upstream_;
  std::size_t batch_;
  run_scope& scope_;
  std::shared_ptr<std::unique_ptr<batch_writer<T>>> client_ =
      std::make_shared<std::unique_ptr<batch_writer<T>>>();
  messages gathered_;
  std::size_t count_ = 0;
  std::size_t bytes_ = 0;
  task<messages> writing_;
  bool ended_ = false;
};

} // namespace detail

/// The sink that gives batches of up to `batch` messages or records, or about 8 MiB, to the writer
/// that `open` makes for each run. A cancel does not interrupt the batch that is being written, but
/// leaves it unacknowledged.
template <class T>
sink<T> batched(open_writer<T> open, std::size_t batch, on_ready ready = {}) {
  weir::detail::expect_at_least_one(batch, "a batch");
  return terminal_operation([open = std::move(open), batch,
                             ready = std::move(ready)](any_stage<T> upstream, run_scope& scope) {
    return detail::batching<T>{std::move(upstream), open, batch, ready, scope};
  });
}

} // namespace weir::messaging
