#include "weir/actors/blocking.hpp"
#include "weir/actors/context.hpp"
#include "weir/messaging/detail/poll_session.hpp"

namespace weir::messaging {
namespace detail {
namespace {

class polling_actor {
public:
  using protocol = weir::protocol<>;

  polling_actor(context& ctx, std::shared_ptr<poll_session> session)
      : session_{std::move(session)} {
    ctx.launch(run(ctx));
  }

  task<> on_stop() {
    co_await blocking([session = session_] { session->finish(true); });
  }

private:
  task<> run(context& ctx) {
    co_await session_->poll();
    ctx.stop();
  }

  std::shared_ptr<poll_session> session_;
};

} // namespace

polling::polling(open_poller open, poll_options options, on_ready ready, run_scope& scope)
    : session_{std::make_shared<poll_session>(std::move(open), options, std::move(ready))},
      scope_{&scope} {
  this_actor().spawn<polling_actor>(session_);
}

polling::~polling() {
  if (session_) {
    session_->cancel();
  }
}

} // namespace detail

bool intake::cancelled() const noexcept {
  return session_.cancelled();
}

void intake::hand_over() {
  if (!gathered_.records.empty()) {
    record_batch records = session_.issue(gathered_);
    bytes_ += records.byte_size();
    room_ = bytes_ < detail::max_waiting_bytes ? room_ : 0;
    session_.fetched.push(std::move(records));
  }
}

source<record_batch> polled(open_poller open, poll_options options, on_ready ready) {
  return pipeline{[open = std::move(open), options, ready = std::move(ready)](run_scope& scope) {
    return detail::polling{open, options, ready, scope};
  }};
}

} // namespace weir::messaging
