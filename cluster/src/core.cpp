#include "core.hpp"

#include "keys.hpp"
#include "messages.hpp"

#include "weir/actors/detail/log.hpp"
#include "weir/actors/detail/supervised.hpp"
#include "weir/actors/engine.hpp"
#include "weir/actors/when.hpp"

#include <fmt/core.h>

namespace weir::detail {
namespace {

/// How long a leaving member waits at each step that depends on others.
constexpr std::chrono::seconds leave_patience{2};

struct beacon {
  using protocol = weir::protocol<>;
};

} // namespace

/// The member's own actor. Its `on_stop` runs while its children still do, and is the way out.
class cluster_member {
public:
  using protocol = weir::protocol<void(chore)>;

  cluster_member(context& ctx, std::shared_ptr<cluster_core> core, std::unique_ptr<registry> keeper)
      : ctx_{ctx}, core_{std::move(core)} {
    core_->actor_ = ctx.self(this);
    core_->self.expose(beacon_name, ctx.spawn<beacon>());
    core_->agent_ = spawn_agent(ctx, core_, std::move(keeper));
    ctx.watch(core_->agent_, [this](exit_reason reason) { ctx_.stop(std::move(reason)); });
  }

  cluster_member(const cluster_member&) = delete;
  cluster_member& operator=(const cluster_member&) = delete;

  ~cluster_member() {
    core_->view->close(has_left());
    const std::scoped_lock lock{core_->mutex_};
    core_->leaving_ = true;
    core_->kept_.clear();
    core_->parts_.clear();
  }

  void on(const chore& asked) { ctx_.launch(asked.work(ctx_)); }

  task<> on_stop() {
    const std::vector<placement_ref> parts = begin_leaving();
    // What was sent before may be for this member's own entities, and be lost if they went first.
    co_await ask_all<flush_routes>(parts, leave_patience);
    co_await ask_all<hand_over>(parts, forever);
    withdraw_services(); // Only now, since an entity's `on_stop` may use one.
    co_await ask_all<flush_routes>(parts, forever);
    co_await ask_all<detach_senders>(parts, leave_patience);
    if (core_->current_lease()) {
      static_cast<void>(
          co_await core_->keep_membership().until(now() + leave_patience).as_result());
    }
    if (core_->agent_.endpoint().alive()) {
      static_cast<void>(co_await core_->agent_.try_ask(resign{}, forever));
    }
  }

private:
  std::vector<placement_ref> begin_leaving() {
    std::vector<placement_ref> parts;
    {
      const std::scoped_lock lock{core_->mutex_};
      core_->leaving_ = true;
      for (const auto& [name, part] : core_->parts_) {
        if (part.endpoint().alive()) {
          parts.push_back(part);
        }
      }
    }
    static_cast<void>(core_->keep_membership());
    return parts;
  }

  void withdraw_services() {
    const auto held = core_->current_lease();
    for (const record& each : core_->view->list(keys::services)) {
      if (held && each.lease == held->id) {
        static_cast<void>(core_->keep(each.key, std::nullopt));
      }
    }
  }

  template <class Step>
  static task<> ask_all(const std::vector<placement_ref>& parts, duration patience) {
    std::vector<try_future<>> answers;
    answers.reserve(parts.size());
    for (const placement_ref& each : parts) {
      answers.push_back(each.try_ask(Step{}, patience));
    }
    co_await when_all(std::move(answers));
  }

  context& ctx_;
  std::shared_ptr<cluster_core> core_;
};

std::shared_ptr<cluster_core> cluster_core::start(context& owner, const node& self,
                                                  const cluster_options& options,
                                                  std::unique_ptr<registry> keeper) {
  auto core = std::make_shared<cluster_core>(self, options);
  owner.spawn<cluster_member>(core, std::move(keeper));
  static_cast<void>(core->keep_membership());
  return core;
}

context& cluster_core::parent() const noexcept {
  return context_of(actor_.endpoint());
}

time_point cluster_core::now() const noexcept {
  return actor_.endpoint().engine().now();
}

future<> cluster_core::keep(std::string key, std::optional<std::string> value,
                            if_taken taken) const {
  auto [seen, agreed] = make_promise_at<void>(agent_.endpoint());
  if (!agent_.endpoint().alive()) {
    seen.fail(has_left());
  }
  agent_.tell(want{{}, std::move(key), std::move(value), taken, std::move(seen)});
  return std::move(agreed);
}

// Under the lock throughout, so that nothing overtakes the news that it is leaving.
future<> cluster_core::keep_membership() const {
  const std::scoped_lock lock{mutex_};
  v1::MemberRecord own;
  own.mutable_roles()->Add(options.roles.begin(), options.roles.end());
  own.set_leaving(leaving_);
  return keep(keys::members + self.address(), own.SerializeAsString());
}

std::shared_ptr<const lease> cluster_core::current_lease() const {
  const std::scoped_lock lock{mutex_};
  return lease_;
}

void cluster_core::set_lease(std::shared_ptr<const lease> held) {
  {
    const std::scoped_lock lock{mutex_};
    lease_ = std::move(held);
    if (lease_) {
      trouble_.reset();
    } else {
      log_info(actor_.endpoint().home(),
               fmt::format("{} has lost its lease, and gives up what it owned: {}", self.address(),
                           trouble_ ? trouble_->what() : "it was not renewed in time"));
    }
  }
  view->stir();
}

bool cluster_core::leaving() const {
  const std::scoped_lock lock{mutex_};
  return leaving_;
}

std::optional<error> cluster_core::trouble() const {
  const std::scoped_lock lock{mutex_};
  return trouble_;
}

void cluster_core::note_trouble(const error& failure) {
  const std::scoped_lock lock{mutex_};
  trouble_ = failure;
}

std::shared_ptr<void> cluster_core::shared(const std::string& key, bool kept,
                                           const std::function<std::shared_ptr<void>()>& make) {
  const std::scoped_lock lock{mutex_};
  if (const auto known = shared_.find(key); known != shared_.end()) {
    if (auto alive = known->second.lock()) {
      return alive;
    }
  }
  // Each time that the map doubles, so that topics which come and go leave nothing behind.
  if (std::has_single_bit(shared_.size())) {
    std::erase_if(shared_, [](const auto& each) { return each.second.expired(); });
  }
  std::shared_ptr<void> made = make();
  shared_[key] = made;
  if (kept) {
    kept_.push_back(made);
  }
  return made;
}

void cluster_core::add_part(const std::string& name, const std::function<placement_ref()>& start) {
  const std::scoped_lock lock{mutex_};
  if (leaving_) {
    throw has_left();
  }
  if (parts_.contains(name)) {
    throw error{errc::name_taken,
                fmt::format("this member has a singleton or entities named \"{}\" already", name)};
  }
  parts_.emplace(name, start());
}

} // namespace weir::detail
