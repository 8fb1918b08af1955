#pragma once

#include "envelope_queue.hpp"
#include "inbox.hpp"
#include "lossy_queue.hpp"
#include "runtime.hpp"
#include "task_set.hpp"
#include "timer_queue.hpp"

#include "weir/actors/detail/supervised.hpp"
#include "weir/actors/detail/waiting_send.hpp"

#include <caf/monitorable_actor.hpp>

namespace weir::detail {

class cell;
class census;

struct native_question;
using native_translator = native_question (*)(caf::type_erased_tuple& content);

/// A count, modulo 2^32, that one thread changes and any may read. It orders nothing.
class own_counter {
public:
  void operator+=(std::uint32_t change) noexcept {
    value_.store(*this + change, std::memory_order_relaxed);
  }
  void operator-=(std::uint32_t change) noexcept { *this += -change; }
  operator std::uint32_t() const noexcept { return value_.load(std::memory_order_relaxed); }

private:
  std::atomic<std::uint32_t> value_ = 0;
};

/// The parts of an actor that most never use, made on first use. Only the actor touches them.
struct cell_extras {
  explicit cell_extras(cell& owner) noexcept : timers{owner}, tasks{owner} {}

  timer_queue timers;
  task_set tasks;

  std::list<waiting_send> waiting_sends;
  envelope_queue stash;
  std::uint32_t stashed = 0;

  bool minds_idleness = false;
  time_point last_message;

  std::optional<actor_recipe> recipe; // Present if supervised.
  promise<void> started;
  end_handler ended;
};

/// An actor: a real CAF actor that holds a mailbox, and one instance of the user's class at a time.
/// It owns a reference to itself until it has stopped, so being scheduled costs no count.
///
/// Its members are split by job: mailbox.cpp, run.cpp, lifecycle.cpp, family.cpp, inspection.cpp
/// and native.cpp.
class cell final : public caf::monitorable_actor, public endpoint, public job, public context {
public:
  cell(caf::actor_config& config, runtime& home, const actor_type& type, mailbox_options mailbox);
  ~cell() override;

  static cell& of(context& ctx) noexcept { return static_cast<cell&>(ctx); }
  static cell& running() noexcept { return of(*running_actor); }

  /// A child that the caller owns until it calls `hand_over`.
  static cell& make(cell& parent, const actor_type& type, const spawn_options& options);
  static endpoint_ptr make_root(runtime& home);
  void hand_over() noexcept;

  // Any thread.

  void retain() noexcept override { caf::intrusive_ptr_add_ref(ctrl()); }
  void release() noexcept override { caf::intrusive_ptr_release(ctrl()); }
  void tell(owned<letter> message) noexcept override;
  bool try_tell(owned<letter>& message) noexcept override;
  void tell_when_room(owned<letter> message, promise<void> admitted) noexcept override;
  void stop(exit_reason reason, stop_mode mode) noexcept override;
  void watch(promise<exit_reason> stopped) noexcept override;
  [[nodiscard]] bool alive() const noexcept override {
    return !ended_.load(std::memory_order_relaxed);
  }
  [[nodiscard]] std::size_t backlog() const noexcept override;
  [[nodiscard]] std::string path() const override;
  [[nodiscard]] bool is_busy_caller() const noexcept override;

  /// Sends a notice or a signal. If the actor has stopped, it is destroyed unopened.
  void deliver(owned<envelope> sealed) noexcept;

  /// Calls `body(*this)` inside the actor, ahead of its messages.
  template <std::invocable<cell&> Body>
  void signal(Body body) noexcept {
    deliver(make_action<lane::signal>([this, body = std::move(body)]() mutable { body(*this); }));
  }

  /// As `stop`, and even a supervised actor does not come back.
  void stop_for_good(exit_reason reason, stop_mode mode) noexcept;

  void give_up_name() noexcept;

  [[nodiscard]] std::size_t load() const noexcept;
  [[nodiscard]] const actor_type& type() const noexcept { return *type_; }
  [[nodiscard]] bool asked_to_stop() const noexcept {
    return asked_to_stop_.load(std::memory_order_relaxed);
  }
  [[nodiscard]] std::string path_for_child(std::string_view name) const;

  enum class holdout : std::uint8_t { asked_to_stop, any };

  /// The paths of the deepest actors, from this one down, that have not stopped.
  std::vector<std::string> holdouts(holdout which);

  void enqueue(caf::mailbox_element_ptr element, caf::execution_unit* host) override;
  [[nodiscard]] const char* name() const override { return "weir.actor"; }
  void accept_native(native_translator translator);

  // Only the actor itself, or whoever owns it.

  bool run() noexcept override;
  cell_extras& extras();
  [[nodiscard]] void* object() const noexcept { return object_; }
  [[nodiscard]] bool draining() const noexcept { return stop_ == stop_mode::drain; }
  [[nodiscard]] bool has_instance() const noexcept {
    return phase_ >= phase::starting && phase_ <= phase::stopping;
  }

  /// Makes the instance. Returns what its constructor threw.
  std::optional<error> instantiate(void* (*construct)(void*, context&), void* closure) noexcept;
  void incarnate(promise<void> started, end_handler ended) noexcept;
  void park(exit_reason reason) noexcept;
  void unpark() noexcept;
  void begin_stop(exit_reason reason, stop_mode mode) noexcept;
  void crashed(error cause, letter* message) noexcept;

  [[nodiscard]] letter* letter_in_hand() const noexcept;
  void stash_current(owned<letter> message);
  void unstash_all() noexcept;
  std::vector<owned<letter>> take_backlog();

private:
  friend census;
  friend task_set;

  enum class phase : std::uint8_t {
    dormant,  // No instance: messages wait.
    starting, // In the constructor or on_start.
    running,
    stopping, // In on_stop.
    reaping,  // Waiting for the children to stop.
    parked,   // No instance: messages are dead letters.
    dead,
  };

  struct observers;

  // mailbox.cpp
  void post(owned<envelope> sealed) noexcept;
  void post_lossy(lossy_queue::outcome pushed) noexcept;
  void refuse(owned<envelope> sealed, errc reason) noexcept;
  void queue_in_order(owned<envelope> sealed) noexcept;
  bool collect() noexcept;
  void sort(envelope* newest_first) noexcept;
  owned<envelope> next_in_order() noexcept;
  bool reserve_room() noexcept;
  [[nodiscard]] std::size_t queued() const noexcept;
  bool admit_waiting_sends() noexcept;
  void refuse_backlog() noexcept;

  // run.cpp
  bool take_turn(beacon::tally* shown) noexcept;
  bool step(int& budget, beacon::tally* shown) noexcept;
  bool end_turn(beacon::tally* shown) noexcept;
  void handle(owned<letter> message) noexcept;
  void handle_traced(owned<letter> message) noexcept;

  // lifecycle.cpp
  void request_stop(exit_reason reason, stop_mode mode, bool for_good) noexcept;
  void settle() noexcept;
  void call_hook(actor_type::hook hook) noexcept;
  void finish_starting() noexcept;
  void continue_stopping() noexcept;
  void end_instance() noexcept;
  void announce_end() noexcept;
  void die() noexcept;
  observers& observed();
  [[nodiscard]] bool supervised() const noexcept { return extras_ && extras_->recipe; }

  // family.cpp
  [[noreturn]] void refuse_child() const;
  void adopt(cell& child);
  void give_up_family_names() noexcept;
  bool stop_children() noexcept;
  void open_to_children() noexcept;
  void hold_home_if_shared() noexcept;
  void leave_parent() noexcept;

  // inspection.cpp
  std::vector<endpoint_ptr> children_after(const std::vector<endpoint_ptr>& given,
                                           std::size_t most);

  // native.cpp
  void receive_native(caf::mailbox_element& element);
  void notify_native_observers() noexcept;

  // What senders touch. `pushed_ - taken_`, modulo 2^32, is the backlog; neither orders anything.
  inbox inbox_;
  std::atomic<std::uint32_t> pushed_ = 0;
  std::uint32_t capacity_;
  std::unique_ptr<lossy_queue> lossy_;

  // Seldom touched, so they keep the senders' cache line and the actor's apart.
  std::unique_ptr<const std::string> path_;
  cell* parent_ = nullptr;
  cell* older_sibling_ = nullptr; // Siblings are guarded by the parent's `mtx_`.
  cell* newer_sibling_ = nullptr;
  cell* newest_child_ = nullptr; // Guarded by `mtx_`, as are the next three.
  std::unique_ptr<observers> observers_;
  bool closed_to_children_ = false;
  stop_mode children_told_ = stop_mode::none;
  std::atomic<bool> ended_ = false; // Written under `mtx_`, after which `reason_` holds still.
  std::atomic<bool> asked_to_stop_ = false;
  bool holds_home_ = false;
  bool awaits_hook_ = false;
  bool for_good_ = false;
  bool left_parent_ = false; // Guarded by the parent's `mtx_`.
  exit_reason reason_;

  // What the actor touches for each message.
  const actor_type* type_;
  void* object_ = nullptr;
  envelope_queue in_order_;
  envelope_queue signals_;
  std::unique_ptr<cell_extras> extras_;
  own_counter taken_;
  own_counter handlers_;
  // Sends that wait for room. The release that ends a wait pairs with the acquire in `try_tell`.
  std::atomic<std::uint32_t> senders_waiting_ = 0;
  std::atomic<bool> urgent_ = false; // A stop is in the inbox. Its release pairs with `step`.
  phase phase_ = phase::dormant;
  stop_mode stop_ = stop_mode::none;
  bool unsettled_ = false;
};

/// Who waits for an actor to stop, and how it reads native CAF messages.
struct cell::observers {
  std::vector<promise<exit_reason>> watchers;
  std::vector<native_translator> translators;
};

/// Makes an actor the running one for a scope.
class activation {
public:
  explicit activation(cell& actor) noexcept : outer_{std::exchange(running_actor, &actor)} {}
  activation(const activation&) = delete;
  activation& operator=(const activation&) = delete;
  ~activation() { running_actor = outer_; }

private:
  context* outer_;
};

} // namespace weir::detail
