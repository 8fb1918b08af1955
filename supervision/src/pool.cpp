#include "weir/supervision/pool.hpp"

#include "weir/actors/detail/supervised.hpp"
#include "weir/actors/detail/waiting_send.hpp"
#include "weir/actors/this_actor.hpp"

#include <algorithm>
#include <deque>
#include <mutex>

namespace weir::detail {
namespace {

/// One message in hand and one waiting.
constexpr std::size_t overloaded = 2;

// This fails only when the pool's supervisor has given up, which ends the pool anyway.
task<> wait_for(future<> done) {
  static_cast<void>(co_await std::move(done).as_result());
}

void check(const pool_options& options, bool may_grow) {
  const auto require = [](bool holds, const char* rule) {
    if (!holds) {
      throw error{errc::invalid_argument, rule};
    }
  };
  require(options.size > 0, "a pool's size must be at least 1");
  require(may_grow || options.max_size <= options.size,
          "only a pool with least_loaded routing can have a max_size");
  require(std::ranges::count(options.member.on_error, directive::stop, &error_rule::action) == 0,
          "a pool's members are permanent, so no rule may stop one: resume, restart or escalate");
}

} // namespace

/// The members that could take a message now. Each puts itself back, from its own thread.
class pool_members::free_list : public std::enable_shared_from_this<free_list> {
public:
  void add_when_free(std::size_t member, endpoint& actor) {
    when_free(actor, [self = shared_from_this(), member] {
      const std::scoped_lock lock{self->mutex_};
      self->members_.push_back(member);
      self->added_.set();
    });
  }

  task<std::size_t> take() {
    std::unique_lock lock{mutex_};
    if (members_.empty()) {
      auto [added, wait] = make_promise<>();
      added_ = std::move(added);
      lock.unlock();
      co_await std::move(wait);
      lock.lock();
    }
    const std::size_t member = members_.front();
    members_.pop_front();
    co_return member;
  }

private:
  std::mutex mutex_;
  std::deque<std::size_t> members_;
  promise<void> added_;
};

pool_members::pool_members(context& ctx, pool_options options, child_spec<protocol<>> member,
                           bool may_grow)
    : options_{std::move(options)}, spec_{std::move(member)},
      tree_{ctx, dynamic, options_.supervision} {
  check(options_, may_grow);
  options_.member.restart = permanent;
  while (size() < options_.size) {
    grow();
  }
  if (options_.max_size > options_.size) {
    ctx.every(options_.shrink_after, [this] { shrink(); });
  }
}

// Ties go to the oldest, so that under a light load the newest fall idle.
std::size_t pool_members::least_loaded() {
  std::size_t best = 0;
  std::size_t least = SIZE_MAX;
  for (std::size_t each = 0; each < size() && least > 0; ++each) {
    if (const std::size_t load = load_of(members_[each].actor.endpoint()); load < least) {
      least = load;
      best = each;
    }
  }
  if (least >= overloaded && size() < options_.max_size) {
    grow();
    return size() - 1;
  }
  return best;
}

std::size_t pool_members::for_hash(std::size_t hash) const noexcept {
  // std::hash of an integer is the integer, so ids with a common factor would crowd one member.
  return (std::uint64_t{hash} * 0x9e3779b97f4a7c15U >> 32U) % size();
}

task<> pool_members::pass(std::size_t member, owned<letter> message) {
  members_[member].used = true;
  inherit_caller(*message);
  return pass_on(members_[member].actor.endpoint(), std::move(message));
}

task<> pool_members::pass_to_first_free(owned<letter> message) {
  if (!free_) {
    free_ = std::make_shared<free_list>();
    for (std::size_t each = 0; each < size(); ++each) {
      free_->add_when_free(each, members_[each].actor.endpoint());
    }
  }
  const std::size_t member = co_await free_->take();
  if (task<> waiting = pass(member, std::move(message))) {
    co_await std::move(waiting);
  }
  free_->add_when_free(member, members_[member].actor.endpoint());
}

void pool_members::grow() {
  child_options member = options_.member;
  // Never reused, since one that has been removed may still be draining.
  member.name += member.name.empty() ? "" : "-" + std::to_string(++made_);
  members_.push_back({tree_.child(std::move(member), spec_), true});
}

void pool_members::shrink() {
  while (size() > options_.size && !members_.back().used
         && load_of(members_.back().actor.endpoint()) == 0) {
    // Awaited, because a reply that no one waits for is a dead letter.
    this_actor().launch(wait_for(tree_.remove_child(members_.back().actor)));
    members_.pop_back();
  }
  for (member_entry& each : members_) {
    each.used = false;
  }
}

} // namespace weir::detail
