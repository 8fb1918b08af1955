#include "answers.hpp"

#include "weir/remote/detail/letters.hpp"
#include "weir/remote/detail/when_done.hpp"
#include "weir/remote/detail/wire_format.hpp"

namespace weir::detail {
namespace {

/// A letter does not know where its answer goes. What waits for that answer does, and during a
/// recall, which runs it on this thread, it says so here.
struct recall_in_progress {
  const future_state* reply = nullptr;
  std::optional<return_address>* found = nullptr;
};

thread_local constinit recall_in_progress recalling;

void send_outcome(future_state& outcome, const signature_codec& codec, const definition& kind,
                  const return_address& to) {
  if (outcome.failure) {
    &outcome == recalling.reply ? void(*recalling.found = to)
                                : send_failure(to, *outcome.failure, kind);
    return;
  }
  v1::Answer answer;
  answer.set_ask(to.ask);
  if (const proto* value = codec.reply_in(outcome)) {
    if (const std::size_t size = value->ByteSizeLong(); size > kind.max_payload_bytes) {
      send_failure(to, too_large(*value, size, kind.max_payload_bytes), kind);
      return;
    }
    value->SerializeToString(answer.mutable_payload());
  }
  to.door.tell(std::move(answer));
}

} // namespace

void expect_answer(letter& question, const signature_codec& codec, time_point deadline,
                   std::shared_ptr<const definition> kind, return_address to) {
  when_done(expect_reply(question, codec, deadline),
            [&codec, kind = std::move(kind), to = std::move(to)](future_state& outcome) {
              send_outcome(outcome, codec, *kind, to);
            });
}

void send_failure(const return_address& to, const error& failure, const definition& kind) {
  v1::Answer answer;
  answer.set_ask(to.ask);
  to_wire(failure, kind.self.address(), *answer.mutable_failure());
  to.door.tell(std::move(answer));
}

std::optional<return_address> recall(letter& question) {
  std::optional<return_address> found;
  recalling = {question.reply.get(), &found};
  question.reply.release()->fail({errc::stopped, "the entity has moved to another member"});
  recalling = {};
  return found;
}

} // namespace weir::detail
