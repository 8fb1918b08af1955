#include "weir/messaging/detail/channel.hpp"

#include "weir/actors/context.hpp"
#include "weir/actors/detail/log.hpp"
#include "weir/messaging/detail/ends.hpp"

#include <fmt/core.h>

namespace weir::messaging {

void require_setting(std::string_view value, std::string_view name) {
  if (value.empty()) {
    throw error{errc::invalid_argument, fmt::format("the setting {} is needed", name)};
  }
}

namespace detail {

void channel::give_up(const metadata& about, receipt duty,
                      const std::function<std::string()>& bytes, const error& reason,
                      queue_base* reader) {
  note_failure(reason);
  if (policy == on_failure::skip) {
    report_skipped(reason);
    duty.ack();
    return;
  }
  if (std::string payload;
      policy == on_failure::dead_letter && !weir::detail::guarded([&] { payload = bytes(); })) {
    record letter{std::move(payload), about, std::move(duty)};
    std::string why = reason.what();
    std::ranges::replace_if(why, [](unsigned char each) { return each < ' ' || each > '~'; }, ' ');
    letter.set_header("dead-letter-channel", name);
    letter.set_header("dead-letter-reason", why.substr(0, 1000));
    ++dead_lettered;
    outbox<std::string> post{dead_letters};
    post.emplace_back(std::move(letter));
    post.flush();
    return;
  }
  const error stopped = stop_for(reason);
  if (reader != nullptr) {
    reader->close(stopped);
  }
  duty.nack(reason);
}

duration channel::retry_delay(std::uint64_t failures) {
  ++retried;
  return delays.delay(failures, random());
}

bool channel::has_room_for_dead_letters(const waker& reader) const {
  return dead_letters == nullptr || dead_letters->entry().has_room(&reader);
}

void channel::stop_sources() {
  if (sources_stopped.exchange(true)) {
    return;
  }
  sources_end.drain();
  for (const auto& each : emitters) {
    each->end();
  }
  for (channel* each : fed_by) {
    each->stop_sources();
  }
}

error channel::stop_for(const error& reason) {
  error stopped{errc::stopped, fmt::format("channel \"{}\" has stopped: {}", name, reason.what()),
                reason};
  if (!halted()) {
    weir::detail::log_info(weir::detail::endpoint_of(this_actor()).home(), stopped.what());
  }
  halt(stopped);
  return stopped;
}

void channel::halt(const error& reason) {
  {
    const std::scoped_lock lock{mutex_};
    if (halted_.exchange(true)) {
      return;
    }
    last_failure_ = reason;
  }
  for (channel* each : fed_by) {
    each->halt(reason);
  }
  stop_sources();
}

void channel::note_failure(const error& reason) {
  const std::scoped_lock lock{mutex_};
  if (!halted_) {
    last_failure_ = reason;
  }
}

std::optional<error> channel::last_failure() const {
  const std::scoped_lock lock{mutex_};
  return last_failure_;
}

void channel::report_skipped(const error& reason) {
  const std::uint64_t count = ++skipped;
  const std::scoped_lock lock{mutex_};
  if (now() >= last_report_ + std::chrono::seconds{1}) {
    last_report_ = now();
    weir::detail::log_info(fmt::format("channel \"{}\" skipped a message ({} so far): {}", name,
                                       count, reason.what()));
  }
}

} // namespace detail
} // namespace weir::messaging
