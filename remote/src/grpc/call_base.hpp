#pragma once

#include "weir/remote/transport.hpp"

#include <grpcpp/alarm.h>
#include <grpcpp/support/byte_buffer.h>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <unordered_map>

namespace weir::detail {

/// A tag on the completion queue.
using completion = std::function<void(bool ok)>;

/// Runs a completion behind the events that are already on the queue.
class later_turn {
public:
  explicit later_turn(completion then) : then_{std::move(then)} {}
  void take(grpc::CompletionQueue& queue);

private:
  completion then_;
  grpc::Alarm alarm_;
};

class call_base;

/// Keeps calls alive until they end, and lets a closing transport wait for them.
class open_calls {
public:
  /// Returns false, and does not add it, once `close` has begun, unless the call is under way.
  bool add(std::shared_ptr<call_base> call, bool under_way);
  void remove(call_base& call);
  void close(time_point cancel_at);

private:
  std::mutex mutex_;
  std::condition_variable emptied_;
  std::unordered_map<call_base*, std::shared_ptr<call_base>> calls_;
  bool closed_ = false;
};

/// What both sides of a call share: one read and one write under way at a time, as gRPC requires.
/// Completions run on the transport's thread.
class call_base : public wire::call {
public:
  void start(std::shared_ptr<wire::call_listener> listener) final;
  void send(wire::frame bytes) final;
  void finish(result<void> outcome) final;
  [[nodiscard]] std::size_t unsent_bytes() const final;

protected:
  call_base(open_calls& owner, grpc::CompletionQueue& queue) : queue_{queue}, owner_{owner} {}

  // These run under the lock.
  virtual void begin() = 0;
  virtual void begin_read(grpc::ByteBuffer& into, void* tag) = 0;
  virtual void begin_write(const grpc::ByteBuffer& bytes, void* tag) = 0;
  virtual void begin_finish(const result<void>& outcome, void* tag) = 0;
  virtual void reads_ended() = 0;

  /// Counts an operation, and gives its tag. `then(ok)` runs under the lock.
  void* expect(completion& slot, std::function<void(bool)> then);

  void opened();

  grpc::CompletionQueue& queue_;
  mutable std::mutex mutex_;
  result<void> outcome_;
  bool can_write_ = false;

private:
  void read();
  void write_next();
  void on_read(bool ok);
  void on_write(bool ok);

  /// Ends the call if that was its last operation.
  void completed(std::unique_lock<std::mutex>& lock);

  open_calls& owner_;
  std::shared_ptr<wire::call_listener> listener_;
  int operations_ = 0;
  grpc::ByteBuffer incoming_;
  std::deque<wire::frame> unsent_;
  std::size_t unsent_bytes_ = 0;
  bool writing_ = false;
  std::optional<result<void>> finishing_;
  completion read_done_{[this](bool ok) { on_read(ok); }};
  completion write_done_{[this](bool ok) { on_write(ok); }};
  completion small_write_done_{
      [this](bool ok) { ok ? write_turn_.take(queue_) : on_write(false); }};
  completion finish_done_;

  // gRPC sends a window update, there and then, for each read that has to wait. Reading in a later
  // turn lets a worker that polls the queue answer the last frame first.
  later_turn read_turn_{[this](bool) { read(); }};

  // The next write waits in turn for a frame that such a read found, so that answers still merge.
  later_turn write_turn_{[this](bool) { on_write(true); }};
};

} // namespace weir::detail
