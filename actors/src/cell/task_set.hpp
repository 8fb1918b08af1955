#pragma once

#include "weir/actors/detail/letter.hpp"

#include <list>
#include <string>
#include <unordered_map>

namespace weir::detail {

class cell;

/// The coroutines that an actor owns: suspended handlers, timers, watches and launched tasks.
/// One that ends or is cancelled may be on the call stack, so it is destroyed later, by `sweep`.
class task_set {
public:
  explicit task_set(cell& owner) noexcept : owner_{owner} {}

  /// Runs `body` as a handler, which holds back further messages. `message` may be null.
  void handle(task<> body, owned<letter> message);

  /// Runs `body` beside the handlers, in place of any task with the same key.
  void launch(task<> body, std::string key);

  void cancel(const std::string& key) noexcept;

  /// Destroys every task. The askers of interrupted handlers are told.
  void cancel_all() noexcept;

  void sweep() noexcept;

  /// The message of the last handler to start. Valid until that handler ends.
  [[nodiscard]] letter* newest_letter() const noexcept { return newest_letter_; }
  [[nodiscard]] std::uint64_t handlers_begun() const noexcept { return handlers_begun_; }

private:
  struct entry;

  template <class T>
  struct pool_allocator {
    using value_type = T;
    pool_allocator() = default;
    template <class Other>
    pool_allocator(pool_allocator<Other> /*other*/) noexcept {}
    T* allocate(std::size_t count) { return static_cast<T*>(blocks.allocate(count * sizeof(T))); }
    void deallocate(T* memory, std::size_t count) { blocks.release(memory, count * sizeof(T)); }
    bool operator==(const pool_allocator&) const = default;
  };
  using entry_list = std::list<entry, pool_allocator<entry>>;

  struct entry final : task_observer {
    void finished(task_frame& frame) noexcept override;

    task_set* set = nullptr;
    entry_list::iterator place;
    owned<letter> message; // Before `body`, which may refer to it.
    task<> body;
    std::string key;
    bool is_handler = false;
    bool retired = false;
  };

  entry& add(task<> body);
  static void start(entry& added) noexcept;
  void retire(entry& ended) noexcept;

  cell& owner_;
  letter* newest_letter_ = nullptr;
  std::uint64_t handlers_begun_ = 0;
  entry_list running_;
  entry_list retired_;
  std::unordered_map<std::string_view, entry*> keyed_;
};

} // namespace weir::detail
