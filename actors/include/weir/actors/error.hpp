#pragma once

#include "weir/actors/detail/compiler.hpp"

#include <tl/expected.hpp>

#include <concepts>
#include <cstdint>
#include <exception>
#include <optional>
#include <stdexcept>
#include <string>

namespace weir {

/// Why an operation failed. The numbers travel between nodes, so they never change.
enum class errc : std::uint8_t {
  failed = 1, ///< An exception from outside Weir.

  // The receiver never saw the request, so it is safe to send again.
  stopped = 2,
  mailbox_full = 3,
  self_ask = 4,
  circuit_open = 5,
  unreachable = 6,

  // The request may have taken effect, wholly or in part.
  timeout = 7,
  crashed = 8,
  interrupted = 9,
  broken_promise = 10,
  connection_lost = 11,

  would_block = 12,
  invalid_argument = 13,
  name_taken = 14,
  not_found = 15,
  wrong_type = 16,
  limit_exceeded = 17,
  start_failed = 18,
  restart_limit = 19,
  stuck = 20,
  io = 21,
  bad_input = 22,
};

/// What Weir throws, and what a failed `result` holds.
class error : public std::runtime_error {
public:
  error(errc code, const std::string& text) : runtime_error{text}, code_{code} {}

  /// An error that `cause` led to. `as<E>()` sees through to the first exception.
  error(errc code, const std::string& text, const error& cause);

  /// Wraps any exception. A `weir::error` keeps its code; any other gets `errc::failed`.
  static error from(const std::exception_ptr& exception);

  /// Wraps the exception being handled, without the cost of throwing it again.
  static error caught(const std::exception& exception);

  /// `errc::io`, with the system's text for `errno` after `action`.
  static error from_errno(const std::string& action);

  [[nodiscard]] errc code() const noexcept { return code_; }

  /// True if the request certainly had no effect.
  [[nodiscard]] bool never_handled() const noexcept {
    return code_ >= errc::stopped && code_ <= errc::unreachable;
  }

  /// The exception that began this error if it is an `Exception`, or else null.
  template <std::derived_from<std::exception> Exception>
  [[nodiscard]] const Exception* as() const noexcept {
    return dynamic_cast<const Exception*>(origin_ != nullptr ? origin_ : this);
  }

  /// Throws the wrapped exception as its own type, or else this error.
  [[noreturn]] void raise() const;

private:
  errc code_;
  bool wraps_ = false;
  std::exception_ptr exception_;
  const std::exception* origin_ = nullptr; // Lives in `exception_`.
};

template <class T>
using result = tl::expected<T, error>;

namespace detail {

template <class T>
T value_or_raise(result<T> outcome) {
  if (!outcome) {
    outcome.error().raise();
  }
  if constexpr (!std::is_void_v<T>) {
    return std::move(*outcome);
  }
}

/// Calls `body`, and returns what it threw.
template <std::invocable Body>
std::optional<error> guarded(Body&& body) noexcept {
  try {
    body();
    return std::nullopt;
  } catch (const std::exception& exception) {
    return error::caught(exception);
  } catch (...) {
    return error{errc::failed, "an exception that is not a std::exception"};
  }
}

} // namespace detail
} // namespace weir
