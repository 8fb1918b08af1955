#include "errors.hpp"
#include "runtime.hpp"

#include "weir/actors/caf.hpp"
#include "weir/actors/detail/waiting_send.hpp"
#include "weir/actors/detail/watcher_list.hpp"

#include <caf/actor_cast.hpp>
#include <caf/actor_config.hpp>
#include <caf/make_actor.hpp>
#include <caf/monitorable_actor.hpp>
#include <caf/send.hpp>

// How a native CAF actor looks to Weir actors.
namespace weir::detail {
namespace {

/// The sender of one request. If CAF drops it unanswered, the promise that it holds breaks.
class response_catcher final : public caf::monitorable_actor {
public:
  response_catcher(caf::actor_config& config, promise_share reply, const native_request& request)
      : monitorable_actor{config}, reply_{std::move(reply)}, complete_{request.complete} {}

  void enqueue(caf::mailbox_element_ptr element, caf::execution_unit* /*host*/) override {
    if (!element->mid.is_response()) {
      return;
    }
    promise_share reply = exclusive_critical_section([this] { return std::move(reply_); });
    if (auto& content = element->content(); reply && holds_one<caf::error>(content)) {
      reply.release()->fail(from_native(content.get_as<caf::error>(0)).cause());
    } else if (reply && !complete_(reply, content)) {
      reply.release()->fail({errc::wrong_type, "a CAF actor replied " + content.stringify()
                                                   + ", which is not the protocol's reply type"});
    }
  }

private:
  promise_share reply_;
  decltype(native_request::complete) complete_;
};

/// Tells a list when its actor exits. It has a token, so that it can be taken off again.
class exit_relay final : public caf::attachable {
public:
  explicit exit_relay(std::shared_ptr<watcher_list> list) noexcept : list_{std::move(list)} {}

  void actor_exited(const caf::error& reason, caf::execution_unit* /*host*/) override {
    list_->announce(reason == caf::exit_reason::unreachable ? exit_reason{} : from_native(reason));
  }
  bool matches(const token& wanted) override { return wanted.ptr == list_.get(); }

private:
  std::shared_ptr<watcher_list> list_;
};

class native_endpoint final : public counted_endpoint {
public:
  native_endpoint(runtime& home, caf::actor native, native_request (*untranslator)(letter&))
      : counted_endpoint{home}, host_{home.share_caf_system()}, native_{std::move(native)},
        untranslator_{untranslator} {
    native_->attach(std::make_unique<exit_relay>(watchers_));
  }

  ~native_endpoint() override {
    native_->detach(caf::attachable::token{caf::attachable::token::anonymous, watchers_.get()});
  }

  void tell(owned<letter> message) noexcept override {
    if (!try_tell(message)) {
      bury(std::move(message), errc::stopped);
    }
  }

  bool try_tell(owned<letter>& message) noexcept override {
    if (!alive()) {
      return false;
    }
    const owned<letter> taken = std::move(message);
    native_request request = untranslator_(*taken);
    caf::strong_actor_ptr asker;
    caf::message_id id = caf::make_message_id();
    if (taken->reply) {
      caf::actor_system& host = native_->home_system();
      caf::actor_config config;
      asker = caf::make_actor<response_catcher, caf::strong_actor_ptr>(
          host.next_actor_id(), host.node(), &host, config, std::move(taken->reply), request);
      ++id; // An id that is not zero makes it a request.
    }
    native_->enqueue(std::move(asker), id, std::move(request.content), nullptr);
    return true;
  }

  // It is never full, so it has stopped.
  void tell_when_room(owned<letter> message, promise<void> admitted) noexcept override {
    const waiting_send refused{*this, std::move(message), std::move(admitted)};
  }

  // CAF has one kind of stop, which waits its turn in the mailbox, and ignores a normal reason.
  void stop(exit_reason reason, stop_mode mode) noexcept override {
    if (alive()) {
      caf::anon_send(
          native_, caf::exit_msg{nullptr, mode == stop_mode::kill
                                              ? caf::make_error(caf::exit_reason::kill)
                                              : to_native(reason.normal() ? exit_reason::shutdown()
                                                                          : reason)});
    }
  }

  void watch(promise<exit_reason> stopped) noexcept override { watchers_->add(std::move(stopped)); }
  [[nodiscard]] bool alive() const noexcept override { return !watchers_->announced(); }
  [[nodiscard]] std::size_t backlog() const noexcept override { return 0; }
  [[nodiscard]] std::string path() const override { return "caf#" + std::to_string(native_.id()); }

private:
  std::shared_ptr<caf::actor_system> host_; // Before `native_`, which must go first.
  caf::actor native_;
  native_request (*untranslator_)(letter&);
  std::shared_ptr<watcher_list> watchers_ = std::make_shared<watcher_list>();
};

} // namespace

endpoint_ptr wrap(context& ctx, caf::actor native, native_request (*untranslator)(letter&)) {
  if (!native) {
    throw error{errc::invalid_argument, "this CAF handle is empty"};
  }
  return endpoint_ptr{
      new native_endpoint{endpoint_of(ctx).home(), std::move(native), untranslator}};
}

} // namespace weir::detail
