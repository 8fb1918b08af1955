#include "ask_each.hpp"
#include "core.hpp"
#include "keys.hpp"
#include "services/beacon.hpp"

namespace weir::detail {
namespace {

/// How long a leaving member waits at each step that depends on others.
constexpr std::chrono::seconds leave_patience{2};

} // namespace

/// The member's own actor. Its `on_stop` runs while its children still do, and is the way out.
class cluster_member {
public:
  using protocol = weir::protocol<void(escalation)>;

  cluster_member(context& ctx, any_ref owner, std::shared_ptr<cluster_core> core,
                 std::unique_ptr<registry> keeper)
      : ctx_{ctx}, owner_{std::move(owner)}, core_{std::move(core)} {
    core_->actor_ = ctx.self(this);
    start_beacon(ctx, core_);
    core_->agent_ = spawn_agent(ctx, core_, std::move(keeper));
    core_->lister_ = spawn_lister(ctx, core_);
    ctx.launch(core_->topics.follow());
    ctx.watch(core_->agent_, [this](exit_reason reason) { ctx_.stop(std::move(reason)); });
  }

  cluster_member(const cluster_member&) = delete;
  cluster_member& operator=(const cluster_member&) = delete;

  ~cluster_member() {
    core_->view->close(has_left());
    if (failure_) {
      owner_.endpoint().stop(*failure_, stop_mode::crash);
    }
    const std::scoped_lock lock{core_->mutex_};
    core_->leaving_ = true;
    core_->kept_.clear();
    core_->parts_.clear();
  }

  void on(escalation notice) {
    if (!failure_) {
      failure_ = std::move(notice.cause);
      ctx_.self().drain(*failure_);
    }
  }

  task<> on_stop() {
    const std::vector<placement_ref> parts = begin_leaving();
    // What was sent before may be for this member's own entities, and be lost if they went first.
    co_await ask_each(parts, flush_routes{}, leave_patience);
    co_await ask_each(parts, hand_over{}, forever);
    // The services go only now, since an entity's `on_stop` may use one.
    co_await when_all(ask_each(std::vector{core_->lister_}, retire_services{}, forever),
                      ask_each(parts, flush_routes{.last = true}, forever));
    co_await ask_each(parts, detach_senders{}, leave_patience);
    if (core_->current_lease()) {
      static_cast<void>(
          co_await core_->keep_membership().until(now() + leave_patience).as_result());
    }
    co_await ask_each(std::vector{core_->agent_}, resign{}, forever);
  }

private:
  std::vector<placement_ref> begin_leaving() {
    std::vector<placement_ref> parts;
    {
      const std::scoped_lock lock{core_->mutex_};
      core_->leaving_ = true;
      for (const auto& [name, part] : core_->parts_) {
        parts.push_back(part);
      }
    }
    static_cast<void>(core_->keep_membership());
    core_->lister_.tell(discourage_use{});
    return parts;
  }

  context& ctx_;
  any_ref owner_;
  std::shared_ptr<cluster_core> core_;
  std::optional<error> failure_;
};

std::shared_ptr<cluster_core> cluster_core::start(context& owner, const node& self,
                                                  const cluster_options& options,
                                                  std::unique_ptr<registry> keeper) {
  std::ranges::for_each(options.roles, keys::expect_text);
  auto core = std::make_shared<cluster_core>(self, options);
  owner.spawn<cluster_member>(owner.self(), core, std::move(keeper));
  static_cast<void>(core->keep_membership());
  return core;
}

} // namespace weir::detail
