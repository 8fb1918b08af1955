#pragma once

#include "definition.hpp"
#include "entity_policy.hpp"
#include "leftovers.hpp"
#include "tenure.hpp"

#include <unordered_map>

namespace weir::detail {

struct entity {
  enum class activity : std::uint8_t { resting, running, backing_off };

  any_ref actor;
  failure_streak failures;
  std::uint32_t restarts = 0;
  std::uint8_t messages = 0;     ///< Wraps.
  std::uint8_t quiet_sweeps = 0; ///< Since its last message.
  bool has_news = false;         ///< See `entity_end`.
  activity state = activity::resting;
};

using entity_entry = std::pair<const std::string, entity>;

/// From an entity whose instance has ended. Its mailbox is still there.
struct entity_ended : hint {
  entity_entry* which;
  exit_reason reason;
};

/// The entities of one shard, for one spell of ownership, and their supervision. It lives inside
/// the shard's actor. Every message passes through that actor, so an entity that has stopped is
/// forgotten only if its mailbox is empty, and none can be lost to a stop.
class population {
public:
  population(context& ctx, const definition& kind, tenure granted);

  /// Starts the entity if it must. Now and then it gives one that is over its capacity.
  const any_ref* tell(std::string_view id, owned<letter> message);
  [[nodiscard]] const any_ref* find(std::string_view id) const;

  void ended(const entity_ended& notice);

  /// Lets each finish its backlog and stop.
  void close();

  /// Stops each ahead of its backlog, and kills what is left when the lease says.
  void abandon();

  [[nodiscard]] const std::shared_ptr<const lease>& held() const noexcept { return tenure_.held; }
  [[nodiscard]] bool takes_messages() const;
  [[nodiscard]] bool takes_pressing_messages() const;
  [[nodiscard]] bool has_closed() const noexcept {
    return phase_ != shard_phase::open && all_.size() == resting_;
  }

  /// Once it has closed: what is for the next owner.
  std::vector<unhandled_messages> take_unhandled();

private:
  struct id_hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  entity_entry& add(std::string_view id);
  void set_state(entity& self, entity::activity next) noexcept;
  void start(entity_entry& entry);
  void report_failure(const std::string& id, const exit_reason& reason, entity_fate fate,
                      std::uint64_t streak) const;
  void restart_after(duration delay, entity_entry& entry);
  void rest(entity_entry& entry);
  void forget(entity_entry& entry, exit_reason reason);
  void stop_the_idle();
  void stop_all(stop_mode mode);

  context& ctx_;
  const definition& kind_;
  tenure tenure_;
  shard_phase phase_ = shard_phase::open;
  std::unordered_map<std::string, entity, id_hash, std::equal_to<>> all_;
  std::size_t resting_ = 0;
};

} // namespace weir::detail
