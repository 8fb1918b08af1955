#pragma once

#include "weir/streams/fan/group.hpp"

#include <functional>
#include <unordered_map>

namespace weir::detail {

[[noreturn]] void throw_too_many_groups(const group_options& limits);
[[noreturn]] void throw_backlog_full(const group_options& limits, std::size_t open,
                                     std::size_t unopened);

/// The terminal that sorts elements into groups. It is a run of its own, because the groups must be
/// fed whether or not anyone is asking for new ones.
template <class Upstream, class KeyOf, class Key>
class grouping {
  using element = element_of<Upstream>;
  using lane = branch_writer<element>;

public:
  grouping(Upstream upstream, KeyOf key_of, const group_options& limits,
           std::optional<branch<group<Key, element>>>& groups, run_scope& scope)
      : upstream_{std::move(upstream)}, key_of_{std::move(key_of)}, limits_{limits}, groups_{scope},
        scope_{&scope} {
    groups.emplace(groups_.source());
  }

  progress advance(std::size_t budget) {
    progress state = progress::done;
    std::exception_ptr failure;
    try {
      state = wanted() ? feed(budget) : progress::done;
    } catch (...) {
      failure = std::current_exception();
    }
    if (state == progress::done) {
      for (auto& [key, each] : lanes_) {
        each.close(failure);
      }
      groups_.close(failure);
    }
    return state;
  }

  void result() const noexcept {}

private:
  [[nodiscard]] bool wanted() const {
    return !groups_.gone() || std::any_of(lanes_.begin(), lanes_.end(), [](const auto& each) {
      return !each.second.gone();
    });
  }

  progress feed(std::size_t budget) {
    if (!hand_over()) {
      return progress::waiting;
    }
    if (backlog_ >= limits_.max_backlog || backlog_bytes_ >= limits_.max_backlog_bytes) {
      return upstream_.pull(0, sorter()) == progress::done ? progress::done : await_opening();
    }
    stall_ = {};
    budget = std::max(budget, std::min(share_of_a_pull * lanes_.size(), longest_pull));
    const progress state = upstream_.pull(budget, sorter());
    groups_.flush();
    hand_over();
    return state;
  }

  auto sorter() {
    return [this, bytes = std::size_t{0}](element&& each) mutable {
      lane& target = lane_of(std::invoke(key_of_, std::as_const(each)));
      if (target.staged().empty()) {
        pending_.push_back(&target);
      }
      bytes += bytes_of(each);
      target.staged().push(std::move(each));
      return bytes < max_batch_bytes && !slice_over();
    };
  }

  lane& lane_of(const Key& key) {
    const auto found = lanes_.find(key);
    return found != lanes_.end() ? found->second : add_lane(key);
  }

  [[gnu::noinline]] lane& add_lane(const Key& key) {
    if (lanes_.size() == limits_.max_groups) {
      throw_too_many_groups(limits_);
    }
    lane& added = lanes_.try_emplace(key, *scope_).first->second;
    groups_.staged().push({key, added.source("a group")});
    return added;
  }

  /// Flushes the open groups and counts what the others hold. False if an open one has no room.
  bool hand_over() {
    bool all = true;
    backlog_ = backlog_bytes_ = 0;
    std::erase_if(pending_, [&](lane* each) {
      if (each->unopened()) {
        backlog_ += each->staged().size();
        backlog_bytes_ += each->staged().bytes();
      } else if (each->gone() || each->room() > 0) {
        each->flush();
      } else {
        all = false;
      }
      return each->staged().empty();
    });
    return all;
  }

  /// If the open groups all starve and no other is opened, downstream is waiting for one of them to
  /// end, and they for upstream.
  progress await_opening() {
    std::size_t open = 0;
    bool all_here = true;
    bool starving = groups_.consumed() > 0;
    for (auto each = lanes_.begin(); starving && each != lanes_.end(); ++each) {
      if (const lane& one = each->second; !one.unopened() && !one.gone()) {
        ++open;
        all_here = all_here && one.in_this_actor();
        starving = one.starving();
      }
    }
    if (!starving) {
      stall_ = {};
      return progress::waiting;
    }
    // A downstream in this actor that holds no unopened group needs only its turn to take one.
    const bool refuses =
        open > 0 && all_here && groups_.consumed() + pending_.size() <= lanes_.size();
    stall_.deadline = std::min(stall_.deadline, later(now(), limits_.patience));
    if (refuses ? ++stall_.turns > turns_of_grace : now() >= stall_.deadline) {
      throw_backlog_full(limits_, open, pending_.size());
    }
    refuses ? scope_->wake_soon() : scope_->wake_at(stall_.deadline);
    return progress::waiting;
  }

  static constexpr unsigned turns_of_grace = 32;

  /// Many groups get a longer pull, or each would be woken for a single element.
  static constexpr std::size_t share_of_a_pull = 16;
  static constexpr std::size_t longest_pull = 65'536;

  struct stall {
    unsigned turns = 0;
    time_point deadline = never;
  };

  Upstream upstream_;
  KeyOf key_of_;
  group_options limits_;
  branch_writer<group<Key, element>> groups_;
  run_scope* scope_;
  std::unordered_map<Key, lane> lanes_;
  std::vector<lane*> pending_; // Those with elements staged.
  std::size_t backlog_ = 0;
  std::size_t backlog_bytes_ = 0;
  stall stall_;
};

} // namespace weir::detail
