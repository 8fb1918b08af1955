#include "session.hpp"

#include "node_core.hpp"

namespace weir::detail {
namespace {

/// A client that sets no limit of bytes is held back by the connection instead.
constexpr std::size_t max_unsent_bytes = std::size_t{4} * 1024 * 1024;

void wake(waker& waiting) noexcept {
  std::exchange(waiting, {}).wake();
}

} // namespace

stream_frame::stream_frame(std::string bytes) {
  batch.frame = std::make_unique<const std::string>(std::move(bytes));
  for_each_field(*batch.frame, [this](int field, std::uint64_t number, std::string_view content) {
    switch (field) {
    case v1::StreamFrame::kElementsFieldNumber:
      if (batch.elements.size() == max_window_elements) {
        throw_over_credit();
      }
      if (batch.elements.empty()) {
        batch.elements.reserve(
            std::min(batch.frame->size() / (content.size() + 2), max_window_elements));
      }
      batch.elements.push_back(content);
      batch.bytes += content.size();
      break;
    case v1::StreamFrame::kOpenFieldNumber:
      open = parsed<v1::Open>(content);
      break;
    case v1::StreamFrame::kCreditFieldNumber:
      credit = parsed<v1::Credit>(content);
      break;
    case v1::StreamFrame::kEndFieldNumber:
      end = parsed<v1::End>(content);
      break;
    case v1::StreamFrame::kCancelFieldNumber:
      cancel = number != 0;
      break;
    default:
      break;
    }
  });
}

class stream_session::attachment final : public wire::call_listener {
public:
  explicit attachment(std::shared_ptr<stream_session> session)
      : session_{std::move(session)}, generation_{session_->generation_} {}

  void received(std::string bytes) override {
    std::optional<stream_frame> frame;
    const auto malformed = guarded([&] { frame.emplace(std::move(bytes)); });
    if_current(
        [&] { malformed ? session_->fail(*malformed) : session_->handle(std::move(*frame)); });
  }

  void drained() override {
    if_current([&] {
      if (session_->sending_.room().elements > 0) {
        wake(session_->writer_);
      }
    });
  }

  void input_closed() override {
    if_current([&] { session_->input_closed(); });
  }

  void ended(const result<void>& outcome) override {
    if_current([&] {
      ++session_->generation_;
      session_->call_ = nullptr;
      session_->in_step_ = false;
      session_->call_broke(outcome ? error{errc::connection_lost, "the call ended early"}
                                   : outcome.error());
    });
  }

private:
  template <std::invocable Event>
  void if_current(Event event) {
    const std::scoped_lock lock{session_->mutex_};
    if (session_->generation_ == generation_ && !session_->closed_) {
      event();
    }
  }

  std::shared_ptr<stream_session> session_;
  std::uint64_t generation_;
};

stream_session::stream_session(std::shared_ptr<node_core> node, std::string title, bool resumable)
    : node_{std::move(node)}, sending_{resumable}, title_{std::move(title)} {
}

void stream_session::show_as(std::string name, std::string peer, std::string_view token) {
  // Enough of the token to match the two ends by, and too little to guess the rest from.
  std::uint64_t link = 0;
  for (const char byte : token.substr(0, 5)) {
    link = (link | static_cast<std::uint8_t>(byte)) << 8U;
  }
  shown_ = {stage_kind::remote, std::move(name), std::move(peer), link};
}

stage_identity stream_session::shown_as(std::uint64_t direction) const {
  stage_identity end = shown_;
  end.link += end.link != 0 ? direction : 0;
  return end;
}

std::uint64_t stream_session::elements_received() {
  const std::scoped_lock lock{mutex_};
  return receiving_.elements();
}

progress stream_session::take(element_batch& into, amount used, std::size_t window,
                              const waker& reader) {
  const std::scoped_lock lock{mutex_};
  if (!input_end_ && receiving_.top_up(used, window)) {
    send_control();
  }
  if (!inbox_.empty()) {
    into = std::move(inbox_.front());
    inbox_.pop_front();
    return progress::ready;
  }
  if (input_end_) {
    value_or_raise(*input_end_);
    return progress::done;
  }
  reader_ = reader;
  return progress::waiting;
}

void stream_session::stop_reading() noexcept {
  const std::scoped_lock lock{mutex_};
  inbox_.clear();
  reading_ = false;
  if (!closed_) {
    stopped_reading();
  }
}

std::optional<amount> stream_session::room(const waker& writer) {
  const std::scoped_lock lock{mutex_};
  if (failure_) {
    failure_->raise();
  }
  if (unwanted_ || closed_ || (no_more_credit_ && sending_.room().elements == 0)) {
    return std::nullopt;
  }
  writer_ = writer;
  return in_step_ && call_->unsent_bytes() < max_unsent_bytes ? sending_.room() : amount{};
}

void stream_session::send(wire::frame bytes, amount content) {
  const std::scoped_lock lock{mutex_};
  if (!closed_) {
    sending_.sent(bytes, content);
    if (in_step_) {
      call_->send(std::move(bytes));
    }
  }
}

void stream_session::end(const result<void>& outcome) noexcept {
  const std::scoped_lock lock{mutex_};
  if (closed_ || end_frame_) {
    return;
  }
  v1::StreamFrame frame;
  frame.mutable_end();
  if (!outcome) {
    to_wire(outcome.error(), node_->address(), *frame.mutable_end()->mutable_failure());
    sent_failure_.emplace(outcome.error(), frame.end().failure());
  }
  end_frame_ = frame_of(frame);
  if (in_step_) {
    call_->send(end_frame_);
  }
  ended_here(outcome);
}

std::size_t stream_session::max_element_bytes() const noexcept {
  return node_->options().max_message_bytes;
}

void stream_session::abort(const error& why) noexcept {
  const std::scoped_lock lock{mutex_};
  if (!closed_) {
    fail(why);
  }
}

std::shared_ptr<wire::call_listener> stream_session::attach(std::shared_ptr<wire::call> call) {
  if (call_) {
    call_->cancel();
  }
  call_ = std::move(call);
  in_step_ = false;
  ++generation_;
  return std::make_shared<attachment>(shared_from_this());
}

void stream_session::handle(stream_frame frame) {
  const auto refused = guarded([&] {
    if (frame.credit) {
      sending_.credit(*frame.credit);
    }
    if (!frame.batch.elements.empty() && !input_end_) {
      receiving_.received(frame.batch);
    }
  });
  if (refused) {
    fail(*refused);
    return;
  }
  if (!std::exchange(in_step_, true)) {
    sending_.resend_on(*call_);
    if (end_frame_) {
      call_->send(end_frame_);
    }
    answered();
  }
  if (!frame.batch.elements.empty() && !input_end_ && reading_) {
    inbox_.push_back(std::move(frame.batch));
    wake(reader_);
  }
  if (frame.end && !input_end_) {
    end_input(frame.end->has_failure() ? tl::make_unexpected(recognise(frame.end->failure()))
                                       : result<void>{});
    peer_ended();
  }
  if (frame.cancel && !closed_) {
    unwanted_ = true;
    peer_cancelled();
  }
  if (frame.credit || frame.cancel) {
    wake(writer_);
  }
}

void stream_session::send_control(v1::StreamFrame frame) {
  if (call_) {
    receiving_.write(*frame.mutable_credit());
    frame.set_cancel(!reading_);
    call_->send(frame_of(frame));
  }
}

// A failure that this end sent, and that a flow has passed back, is still the same exception, as
// it would be after a local flow.
error stream_session::recognise(const v1::Failure& failure) const {
  const bool is_echo = sent_failure_ && failure.node() == sent_failure_->second.node()
                       && failure.text() == sent_failure_->second.text();
  return is_echo ? sent_failure_->first : from_wire(failure);
}

void stream_session::end_input(result<void> outcome) noexcept {
  if (!input_end_) {
    input_end_ = std::move(outcome);
    wake(reader_);
  }
}

void stream_session::fail(const error& why) noexcept {
  failure_.emplace(why.code(), title_ + ": " + why.what(), why);
  end_input(tl::make_unexpected(*failure_));
  close(end_frame_ && in_step_ ? result<void>{} : tl::make_unexpected(why));
}

error stream_session::never_came_back(const error& why) const {
  return {errc::connection_lost, "the connection was lost and did not come back within "
                                     + to_string(node_->options().resume_grace) + ": "
                                     + why.what()};
}

void stream_session::close(const result<void>& outcome) noexcept {
  closed_ = true;
  in_step_ = false;
  sending_.forget_frames();
  if (const auto call = std::exchange(call_, nullptr)) {
    call->finish(outcome);
  }
  wake(writer_);
  node_->sessions().remove(*this);
}

} // namespace weir::detail
