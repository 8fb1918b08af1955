#pragma once

#include "credit.hpp"

#include <mutex>

namespace weir::detail {

/// One frame of a stream, taken apart.
struct stream_frame {
  explicit stream_frame(std::string bytes);

  std::optional<v1::Open> open;
  std::optional<v1::Credit> credit;
  element_batch batch;
  std::optional<v1::End> end;
  bool cancel = false;
};

/// One end of a remote stream. It outlives the calls that carry it: after a break, each side tells
/// the other what it has, and the rest is sent again. The stages and the transport meet here, under
/// one lock.
class stream_session : public std::enable_shared_from_this<stream_session> {
public:
  virtual ~stream_session() = default;

  // For the stage that reads.
  progress take(element_batch& into, amount used, std::size_t window, const waker& reader);
  void stop_reading() noexcept;

  // For the stage that writes.
  std::optional<amount> room(const waker& writer);
  void send(wire::frame bytes, amount content);
  void end(const result<void>& outcome) noexcept;
  [[nodiscard]] std::size_t max_element_bytes() const noexcept;

  /// Ends the stream at both ends, as far as the other can be told.
  virtual void abort(const error& why) noexcept;

  /// Says which stream it is, for errors.
  [[nodiscard]] const std::string& title() const noexcept { return title_; }

  // For an observer.
  [[nodiscard]] stage_identity input() const { return shown_as(shown_.peer.empty() ? 0 : 1); }
  [[nodiscard]] stage_identity output() const { return shown_as(shown_.peer.empty() ? 1 : 0); }
  [[nodiscard]] std::uint64_t elements_received();

protected:
  stream_session(std::shared_ptr<node_core> node, std::string title, bool resumable);

  /// Says how an observer sees it, before it starts. Only the end that dials has a `peer`.
  void show_as(std::string name, std::string peer, std::string_view token);

  /// A listener that passes a call's events on, for as long as it is the session's call.
  std::shared_ptr<wire::call_listener> attach(std::shared_ptr<wire::call> call);

  // All that follows runs under the lock.
  void handle(stream_frame frame);
  void send_control(v1::StreamFrame frame = {});
  void end_input(result<void> outcome) noexcept;
  void fail(const error& why) noexcept;
  [[nodiscard]] error never_came_back(const error& why) const;

  /// Lets go of the call, once nothing is left to say.
  virtual void close(const result<void>& outcome) noexcept;

  virtual void call_broke(const error& why) = 0;
  virtual void peer_ended() = 0;
  virtual void peer_cancelled() = 0;
  virtual void ended_here(const result<void>& outcome) = 0;
  virtual void stopped_reading() = 0;
  virtual void input_closed() {}
  virtual void answered() {}

  const std::shared_ptr<node_core> node_;
  std::mutex mutex_;
  std::shared_ptr<wire::call> call_;
  std::uint64_t generation_ = 0; // Rises with each call, and with each break.
  bool in_step_ = false;         // The peer has said, on this call, what it has.
  bool closed_ = false;

  send_account sending_;
  wire::frame end_frame_;
  bool unwanted_ = false;
  bool no_more_credit_ = false;
  waker writer_;

  receive_account receiving_;
  std::optional<result<void>> input_end_;
  bool reading_ = true;

private:
  class attachment;

  [[nodiscard]] error recognise(const v1::Failure& failure) const;
  [[nodiscard]] stage_identity shown_as(std::uint64_t direction) const;

  std::string title_;
  stage_identity shown_;
  std::optional<std::pair<error, v1::Failure>> sent_failure_;
  std::deque<element_batch> inbox_;
  waker reader_;
  std::optional<error> failure_;
};

} // namespace weir::detail
