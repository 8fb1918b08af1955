#pragma once

#include "weir/actors/detail/actor_type.hpp"

#include <mutex>
#include <thread>
#include <vector>

namespace weir::detail {

/// Where one thread shows what it runs. Only that thread writes, any may read, and nothing here
/// orders anything: a reader may see two moments mixed.
struct alignas(64) beacon {
  /// What the thread has done for one type of actor. A turn writes only this one cache line.
  struct alignas(64) tally {
    void take(const envelope_type& kind) noexcept {
      message.store(&kind, std::memory_order_relaxed);
      increment(messages);
    }

    /// Anything but a message: a reply, a timer, a start or a stop.
    void do_chore() noexcept {
      message.store(nullptr, std::memory_order_relaxed);
      increment(chores);
    }

    void end_turn() noexcept { actor.store(nullptr, std::memory_order_relaxed); }

    std::atomic<const actor_type*> type = nullptr;
    std::atomic<const endpoint*> actor = nullptr;
    std::atomic<const envelope_type*> message = nullptr;
    std::atomic<std::uint64_t> messages = 0;
    std::atomic<std::uint64_t> chores = 0;
  };

  static constexpr std::size_t max_types = 128;

  /// Gives the tally that the rest of the turn is shown in.
  tally& begin_turn(const endpoint& of, const actor_type& type) noexcept {
    tally* counted = current.load(std::memory_order_relaxed);
    if (counted->type.load(std::memory_order_relaxed) != &type) {
      current.store(counted = &tally_of(type), std::memory_order_relaxed);
    }
    counted->actor.store(&of, std::memory_order_relaxed);
    return *counted;
  }

  std::array<tally, max_types + 1> tallies; // A hash table, and then the types that do not fit.
  std::atomic<tally*> current = &tallies.back();
  std::uint64_t board = 0;

private:
  static void increment(std::atomic<std::uint64_t>& count) noexcept {
    count.store(count.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  }

  tally& tally_of(const actor_type& type) noexcept {
    const std::size_t first = reinterpret_cast<std::uintptr_t>(&type) / sizeof(actor_type);
    for (std::size_t step = 0; step < max_types; ++step) {
      tally& each = tallies[(first + step) % max_types];
      const actor_type* found = each.type.load(std::memory_order_relaxed);
      if (found == nullptr) {
        each.type.store(found = &type, std::memory_order_relaxed);
      }
      if (found == &type) {
        return each;
      }
    }
    return tallies.back();
  }
};

/// The beacons of one system's threads.
class beacon_board {
public:
  beacon_board() noexcept;

  void watch(int change) noexcept { watchers_.fetch_add(change, std::memory_order_relaxed); }

  /// This thread's, or null while no one watches. It lasts until this thread's next call.
  beacon* lit() noexcept {
    if (watchers_.load(std::memory_order_relaxed) == 0) {
      return nullptr;
    }
    return own != nullptr && own->board == id_ ? own : light();
  }

  [[nodiscard]] std::vector<std::shared_ptr<beacon>> all() const;

private:
  beacon* light() noexcept;

  static inline thread_local constinit beacon* own = nullptr;

  std::atomic<int> watchers_ = 0;
  std::uint64_t id_;
  mutable std::mutex mutex_;
  std::vector<std::thread::id> threads_;
  std::vector<std::shared_ptr<beacon>> beacons_;
};

} // namespace weir::detail
