#pragma once

#include "weir/actors/backoff.hpp"
#include "weir/messaging/connector.hpp"
#include "weir/messaging/detail/queue.hpp"
#include "weir/streams/kill_switch.hpp"

namespace weir::messaging::detail {

/// What a channel needs to know of its payload.
struct payload_type {
  std::string_view name;
  std::shared_ptr<queue_base> (*make_queue)();
  bool is_encodable;
};

enum class on_failure : std::uint8_t { stop, skip, dead_letter };

/// A named channel. All that is public and not atomic is fixed before anything runs.
class channel {
public:
  channel(std::string called, const payload_type& carries)
      : name{std::move(called)}, type{carries} {}

  /// Where the service's own messages go: to the connector if there is one.
  fanout& entry() noexcept { return bound ? to_connector : to_readers; }

  /// Applies `on_failure` to a message that is out of attempts. To stop, it closes `reader`.
  void give_up(const metadata& about, receipt duty, const std::function<std::string()>& bytes,
               const error& reason, queue_base* reader);

  template <class T>
  void give_up(message<T>& failed, const error& reason, queue_base* reader) {
    give_up(
        failed, std::move(failed.receipt), [&] { return bytes_of(failed.payload); }, reason,
        reader);
  }

  template <class T>
  [[nodiscard]] std::string bytes_of([[maybe_unused]] const T& payload) const {
    if constexpr (encodable<T>) {
      return encode(payload, encoding);
    } else {
      return {}; // The wiring gives such a channel neither a connector nor dead letters.
    }
  }

  /// Counts a retry, and gives the wait before it.
  duration retry_delay(std::uint64_t failures);

  /// Readers wait for this, so that dead letters are bounded too.
  [[nodiscard]] bool has_room_for_dead_letters(const waker& reader) const;

  /// Ends what feeds this channel from inside the service, through any number of processors.
  void stop_sources();

  /// Marks this channel and those that feed it as failed, and stops their sources. Logs and gives
  /// the error that says so. Call it inside an actor.
  error stop_for(const error& reason);
  [[nodiscard]] bool halted() const noexcept { return halted_; }

  void note_failure(const error& reason);
  [[nodiscard]] std::optional<error> last_failure() const;

  const std::string name;
  const payload_type& type;

  std::string connector_name = "memory";
  std::unique_ptr<binding> bound;
  format encoding = format::binary;
  std::size_t capacity = 1024;
  std::size_t attempts = 3;
  backoff delays{.first = std::chrono::milliseconds{100}, .longest = std::chrono::seconds{5}};
  on_failure policy = on_failure::stop;
  channel* dead_letters = nullptr;

  fanout to_readers;
  fanout to_connector;
  std::vector<channel*> fed_by;
  std::vector<std::shared_ptr<queue_base>> emitters;
  kill_switch sources_end;

  std::atomic<bool> sources_stopped = false;
  std::atomic<std::uint64_t> retried = 0;
  std::atomic<std::uint64_t> skipped = 0;
  std::atomic<std::uint64_t> dead_lettered = 0;
  std::atomic<std::uint64_t> restarts = 0;

private:
  void halt(const error& reason);
  void report_skipped(const error& reason);

  std::atomic<bool> halted_ = false;
  mutable std::mutex mutex_;
  std::optional<error> last_failure_;
  time_point last_report_ = time_point::min();
};

} // namespace weir::messaging::detail
