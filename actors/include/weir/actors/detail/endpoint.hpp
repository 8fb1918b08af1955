#pragma once

#include "weir/actors/detail/envelope.hpp"
#include "weir/actors/exit_reason.hpp"

#include <atomic>
#include <string>
#include <utility>

namespace weir {

class engine;

template <class T>
class promise;

namespace detail {

struct letter;
class runtime;

/// From gentlest to hardest. A harder request overrides a gentler one that is under way.
enum class stop_mode : std::uint8_t { none, drain, now, crash, kill };

/// What a `ref` points to: a local actor, a pool, a native CAF actor. Any thread may call it.
class endpoint {
public:
  endpoint(const endpoint&) = delete;
  endpoint& operator=(const endpoint&) = delete;

  virtual void retain() noexcept = 0;
  virtual void release() noexcept = 0;

  /// Takes a message whatever the backlog. One that cannot be delivered becomes a dead letter.
  virtual void tell(owned<letter> message) noexcept = 0;

  /// Takes the message, unless the mailbox is full or closed.
  virtual bool try_tell(owned<letter>& message) noexcept = 0;

  /// Takes the message when there is room, and then completes `admitted`.
  virtual void tell_when_room(owned<letter> message, promise<void> admitted) noexcept = 0;

  virtual void stop(exit_reason reason, stop_mode mode) noexcept = 0;
  virtual void watch(promise<exit_reason> stopped) noexcept = 0;

  [[nodiscard]] virtual bool alive() const noexcept = 0;
  [[nodiscard]] virtual std::size_t backlog() const noexcept = 0;
  [[nodiscard]] virtual std::string path() const = 0;

  /// True if the calling actor is this one, and so would wait for itself.
  [[nodiscard]] virtual bool is_busy_caller() const noexcept { return false; }

  [[nodiscard]] runtime& home() const noexcept { return *home_; }
  [[nodiscard]] weir::engine& engine() const noexcept;

  /// Reports `message` as a dead letter, and fails its asker with `reason`.
  void bury(owned<letter> message, errc reason) const noexcept;

  /// The error that the sender of a dead letter gets.
  [[nodiscard]] error refusal(const letter& message, errc reason) const;

protected:
  /// The subclass keeps `shared` alive, so that a ref may outlive its system.
  explicit endpoint(runtime& shared) noexcept : home_{&shared} {}
  ~endpoint() = default;

private:
  runtime* home_;
};

/// An endpoint that keeps its own reference count.
class counted_endpoint : public endpoint {
public:
  void retain() noexcept final { references_.fetch_add(1, std::memory_order_relaxed); }

  void release() noexcept final {
    if (references_.fetch_sub(1, std::memory_order_acq_rel) == 1) {
      delete this;
    }
  }

protected:
  explicit counted_endpoint(runtime& shared) noexcept;
  virtual ~counted_endpoint();

private:
  std::atomic<std::size_t> references_ = 0;
};

class endpoint_ptr {
public:
  endpoint_ptr() = default;
  explicit endpoint_ptr(endpoint* target) noexcept : target_{target} {
    if (target_ != nullptr) {
      target_->retain();
    }
  }
  endpoint_ptr(const endpoint_ptr& other) noexcept : endpoint_ptr{other.target_} {}
  endpoint_ptr(endpoint_ptr&& other) noexcept : target_{std::exchange(other.target_, nullptr)} {}
  endpoint_ptr& operator=(endpoint_ptr other) noexcept {
    std::swap(target_, other.target_);
    return *this;
  }
  ~endpoint_ptr() {
    if (target_ != nullptr) {
      target_->release();
    }
  }

  [[nodiscard]] endpoint* get() const noexcept { return target_; }
  endpoint* operator->() const noexcept { return target_; }
  endpoint& operator*() const noexcept { return *target_; }
  explicit operator bool() const noexcept { return target_ != nullptr; }
  bool operator==(const endpoint_ptr&) const = default;

private:
  endpoint* target_ = nullptr;
};

} // namespace detail
} // namespace weir
