#pragma once

#include "weir/actors/error.hpp"

#include <atomic>
#include <string_view>
#include <utility>

namespace weir {

/// Why an actor or a supervised child ended: normally (the default), by shutdown, or by an error.
class exit_reason {
public:
  exit_reason() = default;
  exit_reason(const exit_reason& other) noexcept : details_{other.details_} {
    if (failed()) {
      details_->copies.fetch_add(1, std::memory_order_relaxed);
    }
  }
  exit_reason(exit_reason&& other) noexcept : details_{std::exchange(other.details_, nullptr)} {}
  exit_reason& operator=(exit_reason other) noexcept {
    std::swap(details_, other.details_);
    return *this;
  }
  ~exit_reason() {
    if (failed() && details_->copies.fetch_sub(1, std::memory_order_acq_rel) == 1) {
      delete details_;
    }
  }

  /// A failure. `handling` is static text that names what the actor was doing.
  exit_reason(error cause, std::string_view handling = {});

  /// Its parent, its supervisor or its system asked it to stop.
  static exit_reason shutdown() noexcept;

  [[nodiscard]] bool normal() const noexcept { return details_ == nullptr; }
  [[nodiscard]] bool failed() const noexcept { return details_ && details_->failed; }

  /// The failure, or an `errc::stopped` that says how the actor ended.
  [[nodiscard]] const error& cause() const noexcept;

  /// The type of the message whose handler threw, if one did.
  [[nodiscard]] std::string_view handling() const noexcept {
    return details_ ? details_->handling : std::string_view{};
  }

private:
  struct details {
    error cause;
    std::string_view handling;
    bool failed;
    std::atomic<std::size_t> copies = 1; // Counted only if `failed`; the other kind is static.
  };

  // Every actor holds one, and a shared_ptr is twice the size.
  details* details_ = nullptr;
};

} // namespace weir
