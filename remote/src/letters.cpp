#include "weir/remote/detail/letters.hpp"

#include "weir/actors/engine.hpp"
#include "weir/remote/detail/wire_format.hpp"

#include <mutex>
#include <set>

namespace weir::detail {

std::string remote_path(const v1::ActorRef& actor) {
  return actor.path() + '@' + actor.address();
}

v1::Signature signature_of(const signature_codec& codec) {
  v1::Signature signature;
  signature.set_message(codec.message_name());
  signature.set_reply(codec.reply_name());
  return signature;
}

const std::string& intern_caller(const std::string& name) {
  static std::mutex mutex;
  static auto& names = *new std::set<std::string>;
  const std::scoped_lock lock{mutex};
  return *names.insert(name).first;
}

owned<letter> open_letter(const signature_codec& codec, std::string_view bytes,
                          const std::string* caller, std::size_t max_bytes) {
  owned<letter> opened = codec.make_letter();
  proto& message = *codec.message_in(*opened);
  if (bytes.size() > max_bytes) {
    throw too_large(message, bytes.size(), max_bytes);
  }
  if (!parse(message, bytes)) {
    throw unreadable(message);
  }
  static_cast<wire_letter&>(*opened).caller = caller;
  return opened;
}

future_share expect_reply(letter& question, const signature_codec& codec, time_point deadline) {
  future_state* state = codec.make_reply();
  state->asker_deadline = deadline;
  question.reply.reset(state);
  return future_share{state};
}

void publish_reply(promise_share reply, const signature_codec& codec, std::string_view bytes) {
  if (proto* value = codec.reply_in(*reply); value != nullptr && !parse(*value, bytes)) {
    reply.release()->fail(unreadable(*value));
  } else {
    reply.release()->publish();
  }
}

void turn_back(const endpoint& target, owned<letter> message, promise<void>* admitted,
               const error& why) {
  if (admitted != nullptr) {
    admitted->fail(why);
  }
  if (message->reply) {
    message->reply.release()->fail(why);
  }
  target.bury(std::move(message), why.code());
}

std::uint64_t microseconds_until(time_point deadline, const engine& clock) noexcept {
  return deadline == never ? 0
                           : static_cast<std::uint64_t>(std::max<std::int64_t>(
                                 (deadline - clock.now()) / std::chrono::microseconds{1}, 1));
}

time_point deadline_in(std::uint64_t microseconds) {
  constexpr std::uint64_t longest = forever / std::chrono::microseconds{1};
  return microseconds == 0 || microseconds > longest
             ? never
             : later(now(), std::chrono::microseconds{microseconds});
}

} // namespace weir::detail
