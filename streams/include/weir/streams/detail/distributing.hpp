#pragma once

#include "weir/streams/detail/work_ledger.hpp"
#include "weir/streams/detail/worker_run.hpp"
#include "weir/streams/distribute_options.hpp"
#include "weir/streams/workers.hpp"

namespace weir::detail {

void check(const distribute_options& options);
[[nodiscard]] error no_result_within(duration limit);
[[noreturn]] void throw_missing_results(const std::string& worker);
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
  distributing(distributing&&) = default; // NOLINT(performance-noexcept-move-constructor): deque.

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    follow_set();
    const time_point moment = now();
    bool busy = false;
    for (auto& [name, each] : members_) {
      busy = collect(name, each, moment) || busy;
    }
    busy = take_elements(demand) || busy;
    busy = hand_out(moment) || busy;
    if (demand == 0 || first_is_finished()) {
      gives_up_at_ = never; // Time spent waiting for the consumer is not the workers' fault.
    } else if (ledger_.failure() == nullptr) {
      mind_patience(moment);
    }
    for (bool more = true; more && demand > 0 && first_is_finished(); --demand) {
      Out first = std::move(*jobs_.front().result);
      jobs_.pop_front();
      ledger_.retire();
      busy = true;
      more = emit(std::move(first));
    }
    if (const error* poisoned = ledger_.failure()) {
      poisoned->raise();
    }
    if (ended_ && jobs_.empty()) {
      value_or_raise(std::move(*ended_));
      return progress::done;
    }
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

  job& job_at(work_ledger::position element) { return jobs_[element - ledger_.oldest()]; }

  void follow_set() {
    if (const auto current = set_.changes(set_version_, scope_->waker())) {
      for (auto each = members_.begin(); each != members_.end();) {
        const auto found = current->find(each->first);
        if (found != current->end() && found->second == each->second.work) {
          ++each;
        } else {
          ledger_.take_back(each->second.account);
          each = members_.erase(each);
        }
      }
      for (const auto& [name, work] : *current) {
        members_[name].work = work;
      }
    }
  }

  // This and the next two return true if there may be more to do at once.
  bool collect(const std::string& name, member& each, time_point moment) {
    if (!each.run) {
      return false;
    }
    const auto state = try_pull(each.run->results(), SIZE_MAX, [&](Out&& result) {
      job& finished = job_at(ledger_.finish(each.account, bytes_of(result), moment));
      finished.element.reset();
      finished.result.emplace(std::move(result));
      each.streak.started(moment);
      return true;
    });
    if (each.run->input_is_ended() && each.account.idle()) {
      each.run.reset();
    } else if (state == progress::done && each.run->has_seen_the_end()) {
      throw_missing_results(name);
    } else if (state.value_or(progress::done) == progress::done) {
      lose(name, each, state ? error{errc::stopped, "its flow ended"} : state.error(), moment);
    } else if (moment >= each.account.silent_for(options_.result_timeout)) {
      lose(name, each, no_result_within(options_.result_timeout), moment);
    }
    return state == progress::ready;
  }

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

  bool hand_out(time_point moment) {
    bool supplied = false;
    // Each idle worker gets one element before any gets a second.
    for (const bool only_idle : {true, false}) {
      for (auto& named : members_) {
        if (member& each = named.second; each.run) {
          supplied |= each.run->supply([&]() -> const in* {
            const auto next = only_idle && !each.account.idle()
                                  ? std::nullopt
                                  : ledger_.assign(each.account, moment);
            return next ? &*job_at(*next).element : nullptr;
          });
        }
      }
    }
    for (auto& [name, each] : members_) {
      each.run ? mind_silence(each, moment) : start(each, moment);
    }
    return supplied;
  }

  void start(member& each, time_point moment) {
    if (moment < each.not_before) {
      scope_->wake_at(each.not_before);
    } else if (!ended_ || ledger_.has_unassigned()) {
      each.run.emplace(*each.work, *scope_);
      scope_->waker().wake(); // Its results wake this stream only once they have been pulled.
    }
  }

  // A flow that batches waits for elements which may never come. Ending its input frees them.
  void mind_silence(member& each, time_point moment) {
    scope_->wake_at(each.account.silent_for(options_.result_timeout));
    if (!each.run->wants_more()) {
      return;
    }
    if (const time_point due = ledger_.flush_due(each.account, ended_.has_value()); moment < due) {
      scope_->wake_at(due);
    } else {
      each.account.pace.flushed(each.account.given.size());
      each.run->end_input();
    }
  }

  void lose(const std::string& name, member& each, const error& cause, time_point moment) {
    each.run.reset();
    each.not_before = later(
        moment, options_.backoff.delay(each.streak.failed(moment, options_.backoff), random()));
    last_loss_.emplace(cause.code(), name + ": " + cause.what(), cause);
    if (options_.on_loss) {
      options_.on_loss(name, cause);
    }
    const auto sound = [](const auto& named) {
      return !named.second.account.idle() && !named.second.account.failing;
    };
    ledger_.lose(each.account, *last_loss_, std::any_of(members_.begin(), members_.end(), sound));
  }

  void mind_patience(time_point moment) {
    const auto idle = [](const auto& named) { return named.second.account.idle(); };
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

} // namespace weir::detail
