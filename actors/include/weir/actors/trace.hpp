#pragma once

#include "weir/actors/detail/letter.hpp"

#include <array>
#include <chrono>
#include <functional>

namespace weir {

/// A W3C trace context. Once set by `with_trace`, it follows each tell and ask, on to other nodes,
/// and is set for the handler that takes the message, through all its awaits and in the tasks that
/// it launches. Timers, watches and the constructors of new actors begin without one.
struct trace_context {
  /// The first context of a new, sampled trace.
  static trace_context start();

  /// Reads the two headers. Gives nothing if `traceparent` is malformed, for which the standard
  /// says to start a new trace. A `tracestate` over 512 bytes, or not in printable ASCII, is
  /// dropped.
  static std::optional<trace_context> parse(std::string_view traceparent,
                                            std::string_view tracestate = {});

  [[nodiscard]] std::string traceparent() const;
  [[nodiscard]] bool sampled() const noexcept { return (flags & 1U) != 0; }
  bool operator==(const trace_context&) const = default;

  std::array<std::uint8_t, 16> trace_id{};
  std::array<std::uint8_t, 8> span_id{};
  std::uint8_t flags = 0;
  std::string tracestate{};
};

/// The context that the calling code runs under, if any.
std::optional<trace_context> current_trace();

/// One handler's work on a message of a sampled trace.
struct span {
  trace_context context;
  std::array<std::uint8_t, 8> parent_id;
  std::string actor;
  std::string_view message_type;
  std::chrono::system_clock::time_point start;
  std::chrono::system_clock::time_point end;
  std::optional<std::string> failure; ///< What the handler threw.
};

/// Has this system's spans given to `exporter` as each ends, inside the actor that handled the
/// message: it must be quick and safe on any thread, and what it throws is ignored. With no
/// exporter, which an empty one restores, contexts pass through unchanged.
void export_spans(context& ctx, std::function<void(const span&)> exporter);

namespace detail {

trace_ptr share_trace(std::optional<trace_context> trace);

/// The letter's context as bytes to send with it, or empty if it has none.
std::string trace_bytes(const letter& message);

/// Gives the letter the context in `bytes`, or none if they are empty or malformed.
void set_trace_bytes(letter& message, std::string_view bytes);

/// Runs a task in one trace, and resumes whoever awaits this in its own.
class run_in_trace final : task_observer {
public:
  run_in_trace(trace_ptr trace, task_base& work) noexcept
      : inner_{std::move(trace)}, outer_{active_trace}, work_{work} {}

  bool await_ready();
  void await_suspend(std::coroutine_handle<> waiter) noexcept { waiter_ = waiter; }
  void await_resume() const noexcept {}

private:
  void finished(task_frame& frame) noexcept override;

  trace_ptr inner_;
  trace_ptr outer_;
  task_base& work_;
  std::coroutine_handle<> waiter_;
};

template <class T>
task<T> in_trace(trace_ptr trace, task<T> work) {
  co_await run_in_trace{std::move(trace), work};
  co_return work.take();
}

} // namespace detail

/// Calls `work` under `trace`, or under none if that is empty, and gives its result. If `work`
/// gives something to await, this gives a task, which calls it and stays in the trace to its end.
template <std::invocable Work>
auto with_trace(std::optional<trace_context> trace, Work work) {
  if constexpr (awaitable<std::invoke_result_t<Work&>>) {
    return detail::in_trace(detail::share_trace(std::move(trace)),
                            detail::call_as_task(std::move(work)));
  } else {
    const detail::trace_activation active{detail::share_trace(std::move(trace))};
    return work();
  }
}

} // namespace weir
