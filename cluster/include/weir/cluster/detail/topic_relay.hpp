#pragma once

#include "weir/actors/context.hpp"
#include "weir/streams/hot/submission_publisher.hpp"

namespace weir::detail {

/// Takes a topic's messages once for a member, and gives them to its subscribers there. It stops,
/// and so leaves the registry, when the last of them lets go.
template <class T>
class topic_relay {
public:
  explicit topic_relay(context& parent)
      : stream_{std::make_shared<submission_publisher<T>>(parent)},
        actor_{parent.spawn<feeder>(stream_)} {}
  topic_relay(const topic_relay&) = delete;
  topic_relay& operator=(const topic_relay&) = delete;
  ~topic_relay() { actor_.stop(); }

  [[nodiscard]] const receiver<T>& actor() const noexcept { return actor_; }
  [[nodiscard]] auto join() const { return stream_->join(); }

private:
  struct feeder {
    using protocol = weir::protocol<void(T)>;

    explicit feeder(std::shared_ptr<submission_publisher<T>> to) : stream{std::move(to)} {}
    ~feeder() { stream->fail({errc::stopped, "this member has left its cluster"}); }

    future<> on(T message) { return stream->submit(std::move(message)); }

    std::shared_ptr<submission_publisher<T>> stream;
  };

  std::shared_ptr<submission_publisher<T>> stream_;
  receiver<T> actor_;
};

} // namespace weir::detail
