#include "letters.hpp"

#include "wire_format.hpp"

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
                          const std::string& caller, std::size_t max_bytes) {
  owned<letter> opened = codec.make_letter();
  proto& message = *codec.message_in(*opened);
  if (bytes.size() > max_bytes) {
    throw too_large(message, bytes.size(), max_bytes);
  }
  if (!message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    throw unreadable(message);
  }
  static_cast<wire_letter&>(*opened).caller = &caller;
  return opened;
}

future_share expect_reply(letter& question, const signature_codec& codec, time_point deadline) {
  future_state* state = codec.make_reply();
  state->asker_deadline = deadline;
  question.reply.reset(state);
  return future_share{state};
}

} // namespace weir::detail
