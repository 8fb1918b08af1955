#pragma once

#include "weir/streams/detail/work_ledger.hpp"
#include "weir/streams/detail/worker_run.hpp"
#include "weir/streams/workers.hpp"

namespace weir {

struct distribute_options {
  /// The stream fails once one element has had this many workers to itself and lost them all.
  /// Enough that bad luck will not do it.
  std::uint32_t attempts = 5;

  /// When a lost worker's flow is run again, if it is still in the set.
  weir::backoff backoff{.first = std::chrono::milliseconds{10},
                        .longest = std::chrono::seconds{1},
                        .reset_after = duration::zero()};

  /// The stream fails once elements have waited this long with no worker taking any.
  duration patience = std::chrono::seconds{30};

  /// Told of each loss, inside the actor that runs the stream.
  std::function<void(const std::string& worker, const error& cause)> on_loss{};
};

namespace detail {

[[noreturn]] void throw_no_worker(duration patience, const std::optional<error>& last_loss);

template <class Upstream, class Out>
class distributing {
public:
  using in = element_of<Upstream>;
  using value_type = Out;

  distributing(Upstream upstream, workers<in, Out> set, distribute_options options,
               run_scope& scope)
      : upstream_{std::move(upstream)}, set_{std::move(set)}, options_{std::move(options)},
        scope_{&scope}, ledger_{options_.attempts} {}

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    follow_set();
    bool busy = take_elements(demand);
    const time_point moment = now();
    for (auto& [name, each] : members_) {
      busy = serve(name, each, moment) || busy;
    }
    for (bool more = true; more && demand > 0 && first_is_finished(); --demand) {
      Out first = std::move(*jobs_.front().result);
      jobs_.pop_front();
      ledger_.retire();
      busy = true;
      more = emit(std::move(first));
    }
    if (ended_ && jobs_.empty()) {
      value_or_raise(std::move(*ended_));
      return progress::done;
    }
    mind_patience(moment);
    return busy || first_is_finished() ? progress::ready : progress::waiting;
  }

private:
  struct job {
    std::optional<in> element; // Kept until it has a result, in case its worker is lost.
    std::optional<Out> result;
  };

  struct member {
    typename workers<in, Out>::worker work;
    std::optional<worker_run<in, Out>> run;
    work_ledger::account account;
    failure_streak streak;
    time_point not_before;
  };

  [[nodiscard]] bool first_is_finished() const noexcept {
    return !jobs_.empty() && jobs_.front().result;
  }

  void follow_set() {
    if (const auto current = set_.changes(set_version_, scope_->waker())) {
      for (auto each = members_.begin(); each != members_.end();) {
        const auto found = current->find(each->first);
        if (found != current->end() && found->second == each->second.work) {
          ++each;
        } else {
          ledger_.take_back(each->second.account, nullptr);
          each = members_.erase(each);
        }
      }
      for (const auto& [name, work] : *current) {
        members_[name].work = work;
      }
    }
  }

  // Returns true if upstream has more ready, and there is room for it.
  bool take_elements(std::size_t demand) {
    if (ended_) {
      return false;
    }
    const auto state =
        try_pull(upstream_, demand == 0 ? 0 : ledger_.room(members_.size()), [&](in&& element) {
          ledger_.admit(bytes_of(element));
          jobs_.push_back({std::move(element), std::nullopt});
          return ledger_.room(members_.size()) > 0;
        });
    if (state.value_or(progress::done) == progress::done) {
      ended_ = state.map([](progress) {});
    }
    return state == progress::ready && ledger_.room(members_.size()) > 0;
  }

  // Returns true if anything changed.
  bool serve(const std::string& name, member& each, time_point moment) {
    if (!each.run && moment < each.not_before) {
      scope_->wake_at(each.not_before);
      return false;
    }
    if (!each.run) {
      each.run.emplace(*each.work, *scope_);
    }
    const auto state = try_pull(each.run->results(), SIZE_MAX, [&](Out&& result) {
      jobs_[ledger_.finish(each.account, moment) - ledger_.oldest()] = {std::nullopt,
                                                                        std::move(result)};
      each.streak.started(moment);
      return true;
    });
    if (state.value_or(progress::done) == progress::done) {
      lose(name, each, state ? error{errc::stopped, "its flow ended"} : state.error(), moment);
      return true;
    }
    bool supplied = false;
    each.run->supply([&]() -> const in* {
      const auto next = ledger_.assign(each.account, moment);
      supplied = supplied || next;
      return next ? &*jobs_[*next - ledger_.oldest()].element : nullptr;
    });
    return supplied || state == progress::ready;
  }

  void lose(const std::string& name, member& each, const error& cause, time_point moment) {
    each.run.reset();
    each.not_before = later(
        moment, options_.backoff.delay(each.streak.failed(moment, options_.backoff), random()));
    last_loss_.emplace(cause.code(), name + ": " + cause.what(), cause);
    if (options_.on_loss) {
      options_.on_loss(name, cause);
    }
    ledger_.take_back(each.account, &*last_loss_);
  }

  void mind_patience(time_point moment) {
    const auto idle = [](const auto& named) { return named.second.account.given.empty(); };
    if (!ledger_.has_unassigned() || !std::all_of(members_.begin(), members_.end(), idle)) {
      gives_up_at_ = never;
      return;
    }
    gives_up_at_ = std::min(gives_up_at_, later(moment, options_.patience));
    if (moment >= gives_up_at_) {
      throw_no_worker(options_.patience, last_loss_);
    }
    scope_->wake_at(gives_up_at_);
  }

  Upstream upstream_;
  workers<in, Out> set_;
  distribute_options options_;
  run_scope* scope_;
  work_ledger ledger_;
  std::deque<job> jobs_;
  std::map<std::string, member> members_;
  std::uint64_t set_version_ = 0;
  std::optional<result<void>> ended_;
  std::optional<error> last_loss_;
  time_point gives_up_at_ = never;
};

} // namespace detail

/// Spreads elements over `set` as each worker has demand, and emits each element's result exactly
/// once, in the elements' order. When a worker's flow fails or ends, its unfinished elements go to
/// the others, so an element may be worked on more than once.
template <std::copy_constructible In, class Out>
auto distribute(workers<In, Out> set, distribute_options options = {}) {
  return stage_operation([set = std::move(set), options = std::move(options)]<class Upstream>(
                             Upstream upstream, run_scope& scope) {
    static_assert(std::same_as<element_of<Upstream>, In>,
                  "weir: these workers do not take this stream's elements.");
    return detail::distributing<Upstream, Out>{std::move(upstream), set, options, scope};
  });
}

} // namespace weir
