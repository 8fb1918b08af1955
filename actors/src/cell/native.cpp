#include "caf/errors.hpp"
#include "cell.hpp"

#include "weir/actors/caf.hpp"

#include <caf/actor_cast.hpp>
#include <caf/system_messages.hpp>

#include <algorithm>

// How a Weir actor looks to native CAF actors.
namespace weir::detail {
namespace {

/// Sends the answer to a native actor's request, on the thread that gives it.
class native_reply final : future_listener {
public:
  static void await(native_question& question, const caf::mailbox_element& request, cell& from) {
    auto* self = new native_reply{question, request, from};
    self->reply_->listen_anywhere(*self);
  }

private:
  native_reply(native_question& question, const caf::mailbox_element& request, cell& from)
      : reply_{std::move(question.reply)}, wrap_{question.wrap_reply}, asker_{request.sender},
        from_{from.ctrl()}, id_{request.mid.response_id()} {}

  void ready() noexcept override {
    asker_->enqueue(
        from_, id_,
        reply_->failure ? caf::make_message(to_native(*reply_->failure)) : wrap_(*reply_), nullptr);
    delete this;
  }

  future_share reply_;
  caf::message (*wrap_)(future_state&);
  caf::strong_actor_ptr asker_;
  caf::strong_actor_ptr from_;
  caf::message_id id_;
};

/// Stands for a native message that the actor's protocol has no type for.
constexpr envelope_type unknown_message{lane::message, "a CAF message", &destroy_as<letter>};

} // namespace

void cell::enqueue(caf::mailbox_element_ptr element, caf::execution_unit* /*host*/) {
  // CAF sends an exit while it holds this actor's lock, so this branch must not take it.
  if (auto& content = element->content(); holds_one<caf::exit_msg>(content)) {
    if (const caf::error& reason = content.get_as<caf::exit_msg>(0).reason) {
      stop(from_native(reason),
           reason == caf::exit_reason::kill ? stop_mode::kill : stop_mode::now);
    }
    return;
  }
  receive_native(*element);
}

void cell::receive_native(caf::mailbox_element& element) {
  native_question question;
  {
    const std::scoped_lock lock{mtx_};
    for (const native_translator translator : observed().translators) {
      question = translator(element.content());
      if (question.message) {
        break;
      }
    }
  }
  const bool understood = question.message != nullptr;
  if (!understood) {
    auto [reply, answer] = make_promise<>();
    question = {owned<letter>{new letter{unknown_message}}, std::move(answer).share()};
    question.message->reply = std::move(reply).share();
  }
  if (element.mid.is_request() && element.sender) {
    native_reply::await(question, element, *this);
  }
  if (understood) {
    tell(std::move(question.message));
  } else {
    bury(std::move(question.message), errc::wrong_type);
  }
}

void cell::accept_native(native_translator translator) {
  const std::scoped_lock lock{mtx_};
  if (auto& known = observed().translators; std::ranges::find(known, translator) == known.end()) {
    known.push_back(translator);
  }
}

void cell::notify_native_observers() noexcept {
  cleanup(to_native(reason_), nullptr);
}

caf::actor expose(endpoint& actor, native_translator translator) {
  auto* local = dynamic_cast<cell*>(&actor);
  if (local == nullptr) {
    throw error{errc::invalid_argument,
                actor.path() + " is not a local actor, so it has no CAF handle"};
  }
  local->accept_native(translator);
  return caf::actor_cast<caf::actor>(local->ctrl());
}

} // namespace weir::detail
