#pragma once

#include "weir/actors/error.hpp"

#include <limits>
#include <memory>

// The four interfaces of Reactive Streams 1.0, whose rules all hold. Where those ask for a
// NullPointerException or an IllegalArgumentException, Weir has `errc::invalid_argument`.
namespace weir {

/// Demand that is never used up. Requests that add up to more saturate here.
inline constexpr std::int64_t unbounded_demand = std::numeric_limits<std::int64_t>::max();

/// One subscriber's hold on a publisher. Weir's own may be called from any thread, also from inside
/// a signal, and after the stream has ended.
class subscription {
public:
  virtual ~subscription() = default;

  /// Asks for `count` more elements. Less than 1 fails the stream.
  virtual void request(std::int64_t count) noexcept = 0;

  /// Ends the stream, with no further signal. One that is under way may still arrive.
  virtual void cancel() noexcept = 0;
};

/// Gets `on_subscribe`, at most as many `on_next` as it has requested, and then `on_error` or
/// `on_complete`. Signals never overlap. They may run on a worker, so they must not block. One that
/// throws cancels the subscription.
template <class T>
class subscriber {
public:
  virtual ~subscriber() = default;

  virtual void on_subscribe(std::shared_ptr<subscription> given) = 0;
  virtual void on_next(T element) = 0;
  virtual void on_error(const error& failure) = 0;
  virtual void on_complete() = 0;
};

template <class T>
class publisher {
public:
  using value_type = T;

  virtual ~publisher() = default;

  /// Keeps `receiver` until the stream ends or is cancelled. A publisher that cannot serve it says
  /// so through `on_error`. Any thread may call this.
  virtual void subscribe(std::shared_ptr<subscriber<T>> receiver) = 0;
};

/// Takes `T` and gives `R`.
template <class T, class R>
class processor : public subscriber<T>, public publisher<R> {};

namespace detail {

[[noreturn]] void throw_null(const char* what);

template <class T>
std::shared_ptr<T> not_null(std::shared_ptr<T> given, const char* what) {
  if (!given) {
    throw_null(what);
  }
  return given;
}

} // namespace detail
} // namespace weir
