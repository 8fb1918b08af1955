#include "weir/actors/detail/endpoint.hpp"

#include "runtime.hpp"

#include "weir/actors/detail/waiting_send.hpp"

#include <fmt/core.h>

namespace weir::detail {
namespace {

error would_wait_for_itself(const endpoint& actor, const letter& message) {
  return {errc::self_ask, fmt::format("{} would wait for itself to take {}: use tell, or give it "
                                      "a concurrency above 1",
                                      actor.path(), message.type->name)};
}

task<> wait_for_room(endpoint_ptr target, owned<letter> message) {
  static_cast<void>(co_await send_when_room(*target, std::move(message)).as_result());
}

} // namespace

counted_endpoint::counted_endpoint(runtime& shared) noexcept : endpoint{shared} {
  shared.retain();
}

counted_endpoint::~counted_endpoint() {
  home().release();
}

weir::engine& endpoint::engine() const noexcept {
  return home_->engine();
}

void endpoint::bury(owned<letter> message, errc reason) const noexcept {
  // Reporting a lost event would make another.
  if (message->type == &letter_of<event>::kind) {
    home_->count_dead_letter();
  } else if (!message->type->is_hint) {
    home_->report(dead_letter{path(), message->type->name, reason});
  }
  if (message->reply) {
    message->reply.release()->fail(refusal(*message, reason));
  }
}

error endpoint::refusal(const letter& message, errc reason) const {
  return {reason, explain({path(), message.type->name, reason})};
}

void ask(endpoint& target, owned<letter> question, duration timeout) noexcept {
  question->reply->expect_reply(target, *question->type, timeout);
  if (target.is_busy_caller()) {
    question->reply.release()->fail(would_wait_for_itself(target, *question));
  } else {
    target.tell(std::move(question));
  }
}

future<> send_when_room(endpoint& target, owned<letter> message) {
  auto [admitted, sent] = make_promise_at<void>(target);
  if (target.is_busy_caller()) {
    admitted.fail(would_wait_for_itself(target, *message));
  } else {
    target.tell_when_room(std::move(message), std::move(admitted));
  }
  return std::move(sent);
}

task<> pass_on(endpoint& target, owned<letter> message) {
  return target.try_tell(message) ? task<>{}
                                  : wait_for_room(endpoint_ptr{&target}, std::move(message));
}

void throw_empty_ref() {
  throw error{errc::invalid_argument, "this ref is empty: it was never given an actor"};
}

} // namespace weir::detail
