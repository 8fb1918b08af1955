#pragma once

#include "weir/messaging/connector.hpp"
#include "weir/messaging/detail/queue.hpp"

#include <span>

// Makes a source of a client library that blocks.
namespace weir::messaging {

struct poll_options {
  /// The most to fetch at a time. One batch is fetched ahead of the one being read.
  std::size_t batch = 1024;

  /// Nothing more is fetched while this many messages have had no answer.
  std::size_t max_unanswered = 65'536;

  /// For a system that can only go back to a position: a refusal fails the stream with
  /// `errc::interrupted`, so that the next run starts before that message.
  bool rewinds = false;
};

struct answer {
  enum class verdict : std::uint8_t { acked, refused, dropped, left };

  std::uint64_t tag;
  verdict given;
};

namespace detail {

/// What a polled source's stage, its receipts and the actor that polls it share.
class poll_session : public std::enable_shared_from_this<poll_session> {
public:
  poll_session(queue_base& fetched, poll_options options, on_ready ready);
  virtual ~poll_session() = default;

  /// Spawns the actor, which outlives the stream until every message has had its answer.
  void start();
  void begin_fetching();
  void cancel() noexcept;
  [[nodiscard]] bool cancelled() const noexcept { return cancelled_; }
  [[nodiscard]] receipt issue(std::uint64_t tag);

  // For the actor.
  task<> poll();
  void finish(bool settle_first);

private:
  // These block, and are called one at a time.
  virtual void open() = 0;
  virtual bool fetch(std::size_t room) = 0;
  virtual void settle(std::span<const answer> answers) = 0;
  virtual void commit() = 0;
  virtual void close() = 0;

  void step(std::size_t room);
  void settle_answers();
  void answered(std::uint64_t tag, const error* failure) noexcept;

  queue_base& fetched_;
  poll_options options_;
  on_ready ready_;
  std::atomic<bool> wanted_ = false;
  std::atomic<bool> ended_ = false;
  std::atomic<bool> cancelled_ = false;
  std::atomic<std::size_t> unanswered_ = 0;

  std::mutex client_mutex_;
  enum class phase : std::uint8_t { fresh, open, closed } phase_ = phase::fresh;

  std::mutex mutex_;
  std::vector<answer> answers_;
  waker actor_;
};

} // namespace detail

/// Takes what one call of `poller::fetch` finds.
template <class T>
class intake {
public:
  intake(detail::poll_session& session, std::size_t room) noexcept
      : session_{session}, room_{room} {}

  /// How many more are wanted. It falls to 0 once about 4 MiB have been added.
  [[nodiscard]] std::size_t room() const noexcept {
    return bytes_ < std::size_t{4} << 20U && batch.size() < room_ ? room_ - batch.size() : 0;
  }

  /// True once the stream has gone. Long work should look now and then.
  [[nodiscard]] bool cancelled() const noexcept { return session_.cancelled(); }

  /// Adds a message whose answer comes to `poller::settle` under `tag`, if it has one.
  void add(T payload, metadata about = {}, std::optional<std::uint64_t> tag = {}) {
    if (batch.empty()) {
      batch.reserve(std::min<std::size_t>(room_, 8192));
    }
    bytes_ += bytes_of(payload);
    batch.emplace_back(std::move(payload), std::move(about),
                       tag ? session_.issue(*tag) : receipt{});
  }

  std::vector<message<T>> batch;

private:
  detail::poll_session& session_;
  std::size_t room_;
  std::size_t bytes_ = 0;
};

/// One connection. It is made, called and destroyed on the pool for blocking work, one call at a
/// time. What it throws fails the stream.
template <class T>
class poller {
public:
  virtual ~poller() = default;

  /// Waits up to about 100 ms for messages, and gives false at the end of them. With no demand it
  /// is still called about that often, with no room, to keep the connection alive.
  virtual bool fetch(intake<T>& into) = 0;

  virtual void settle(std::span<const answer> /*answers*/) {}

  /// Makes the answers durable. It is the last call, unless an earlier one threw.
  virtual void commit() {}
};

template <class T>
using open_poller = std::function<std::unique_ptr<poller<T>>()>;

namespace detail {

template <class T>
class typed_poll_session final : public poll_session {
public:
  typed_poll_session(std::unique_ptr<queue<T>> made, open_poller<T> opener, poll_options options,
                     on_ready ready)
      : poll_session{*made, options, std::move(ready)}, fetched{std::move(made)},
        open_{std::move(opener)} {}

  std::unique_ptr<queue<T>> fetched;

private:
  void open() override { client_ = open_(); }
  void settle(std::span<const answer> answers) override { client_->settle(answers); }

  bool fetch(std::size_t room) override {
    intake<T> into{*this, room};
    bool more = false;
    const auto failure = weir::detail::guarded([&] { more = client_->fetch(into); });
    fetched->push(into.batch);
    if (failure) {
      failure->raise();
    }
    return more;
  }

  void close() override { client_ = nullptr; }
  void commit() override { client_->commit(); }

  open_poller<T> open_;
  std::unique_ptr<poller<T>> client_;
};

template <class T>
class polling {
public:
  using value_type = message<T>;

  polling(open_poller<T> open, poll_options options, on_ready ready, run_scope& scope)
      : session_{std::make_shared<typed_poll_session<T>>(
            std::make_unique<queue<T>>(), std::move(open), options, std::move(ready))},
        scope_{&scope} {
    session_->start();
  }
  polling(polling&&) noexcept = default;
  ~polling() {
    if (session_) {
      session_->cancel();
    }
  }

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    if (demand > 0) {
      session_->begin_fetching();
    }
    return reading<T>{session_->fetched.get(), scope_}.pull(demand, emit);
  }

  [[nodiscard]] poll_session& session() const noexcept { return *session_; }

private:
  std::shared_ptr<typed_poll_session<T>> session_;
  run_scope* scope_;
};

} // namespace detail

/// The messages of the poller that `open` makes for each run. It is polled by a child of the
/// stream's actor, which goes on passing answers until all are in or that actor stops, and commits.
template <class T>
source<message<T>> polled(open_poller<T> open, poll_options options = {}, on_ready ready = {}) {
  return pipeline{[open = std::move(open), options, ready = std::move(ready)](run_scope& scope) {
    return detail::polling<T>{open, options, ready, scope};
  }};
}

} // namespace weir::messaging
