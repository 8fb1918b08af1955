#include "weir/remote/detail/stream_end.hpp"

#include "session.hpp"

#include "weir/actors/when.hpp"
#include "weir/streams/detail/batch.hpp"

namespace weir::detail {
namespace {

struct end_if_dropped {
  void operator()(stream_session* session) const noexcept {
    session->end(
        tl::make_unexpected(error{errc::stopped, "the actor that fed this stream has stopped"}));
  }

  std::shared_ptr<stream_session> kept;
};

task<> send_then_end(std::unique_ptr<stream_session, end_if_dropped> session, task<> sending) {
  const result<void> outcome = co_await attempt(std::move(sending));
  session->end(outcome);
  static_cast<void>(session.release()); // NOLINT(bugprone-unused-return-value): `kept` owns it.
}

} // namespace

element_reader::element_reader(std::shared_ptr<stream_session> session, run_scope& scope)
    : session_{std::move(session)}, waker_{scope.waker()}, window_{max_window_elements} {
  if (scope.meter()) {
    meter_ = {scope.meter(), session_->input()};
  }
}

element_reader::~element_reader() {
  if (session_) {
    session_->stop_reading();
  }
}

progress element_reader::refill() {
  const time_point moment = now();
  used_ += {batch_.elements.size(), batch_.bytes};
  batch_ = {};
  next_ = 0;
  window_.finished(moment);
  const progress state = session_->take(batch_, used_, window_.size(), waker_);
  window_.took(batch_.elements.size(), moment);
  return state;
}

void element_reader::show(std::size_t demand, progress state) {
  const std::uint64_t read = used_.elements + next_;
  const std::uint64_t waiting = session_->elements_received() - read;
  meter_.pulled(demand, read - meter_.probe()->elements.get(), state == progress::waiting);
  meter_.holds(waiting, std::max<std::uint64_t>(waiting, window_.size()));
}

void element_reader::throw_unreadable(const proto& type) const {
  const error why = unreadable(type);
  throw error{why.code(), session_->title() + ": " + why.what()};
}

element_writer::element_writer(std::shared_ptr<stream_session> session, run_scope& scope)
    : session_{std::move(session)}, waker_{scope.waker()}, meter_{&scope.meter()},
      max_element_bytes_{session_->max_element_bytes()} {
  if (*meter_) {
    meter_->feeds(session_->output());
  }
}

std::optional<std::size_t> element_writer::room() {
  const auto granted = session_->room(waker_);
  if (!granted) {
    return std::nullopt;
  }
  byte_room_ = std::min<std::uint64_t>(granted->bytes, max_batch_bytes);
  return element_room_ = granted->elements;
}

bool element_writer::write(const proto& element) {
  const std::size_t bytes = element.ByteSizeLong();
  if (bytes > max_element_bytes_) [[unlikely]] {
    throw too_large(element, bytes, max_element_bytes_);
  }
  if (const std::size_t needed = filled_ + max_field_header_bytes + bytes; needed > frame_.size()) {
    frame_.resize(std::max({needed, 2 * frame_.size(), last_frame_bytes_}));
  }
  auto* const begin = reinterpret_cast<std::uint8_t*>(frame_.data());
  std::uint8_t* const content =
      write_length(begin + filled_, v1::StreamFrame::kElementsFieldNumber, bytes);
  filled_ = static_cast<std::size_t>(element.SerializeWithCachedSizesToArray(content) - begin);
  written_ += {1, bytes};
  return written_.bytes < byte_room_;
}

void element_writer::flush() {
  meter_->sent(written_.elements, element_room_);
  if (written_.elements > 0) {
    last_frame_bytes_ = filled_ + filled_ / 16;
    frame_.resize(std::exchange(filled_, 0));
    // A frame is kept until it is confirmed, and credit counts only what it holds.
    if (frame_.capacity() > 4 * frame_.size()) {
      frame_.shrink_to_fit();
    }
    session_->send(std::make_shared<const std::string>(std::exchange(frame_, {})),
                   std::exchange(written_, {}));
  }
}

task<> send_and_end(std::shared_ptr<stream_session> session, task<> sending) {
  return send_then_end({session.get(), {session}}, std::move(sending));
}

void throw_no_result() {
  throw error{errc::bad_input, "the remote sink ended without a result"};
}

} // namespace weir::detail
