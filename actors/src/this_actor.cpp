#include "weir/actors/this_actor.hpp"

#include "weir/actors/blocking.hpp"
#include "weir/actors/context.hpp"
#include "weir/actors/engine.hpp"

namespace weir {
namespace {

engine& this_engine() {
  return detail::endpoint_of(this_actor()).engine();
}

class blocking_job final : public job {
public:
  explicit blocking_job(detail::owned<detail::envelope> action) : action_{std::move(action)} {}

  bool run() noexcept override {
    const std::unique_ptr<blocking_job> self{this};
    const auto open = action_->type->open;
    open(action_.release());
    return false;
  }

private:
  detail::owned<detail::envelope> action_;
};

} // namespace

context& this_actor() {
  if (detail::running_actor == nullptr) [[unlikely]] {
    throw error{errc::invalid_argument,
                "this works only inside an actor: call it from a handler or from system::run"};
  }
  return *detail::running_actor;
}

time_point now() {
  return this_engine().now();
}

std::uint64_t random() {
  return this_engine().random();
}

void detail::offload(owned<envelope> action) {
  engine& runner = this_engine();
  runner.offload(*new blocking_job{std::move(action)});
}

} // namespace weir
