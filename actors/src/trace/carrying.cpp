#include "runtime.hpp"
#include "trace_node.hpp"

#include <unordered_map>

// How a context travels with a letter, and becomes a span in its receiver.
namespace weir {
namespace detail {
namespace {

/// A word more in each letter would double the size of the smallest, so the few that are traced
/// have a mark, and their contexts are here.
struct alignas(64) trace_shelf {
  static trace_shelf& of(const letter& message) {
    static auto& shelves = *new std::array<trace_shelf, 61>; // Letters may outlive statics.
    return shelves[reinterpret_cast<std::uintptr_t>(&message) % shelves.size()];
  }

  std::mutex mutex;
  std::unordered_map<const letter*, trace_ptr> traces;
};

} // namespace

void retain(trace_node& shared) noexcept {
  shared.references.fetch_add(1, std::memory_order_relaxed);
}

void release(trace_node& shared) noexcept {
  if (shared.references.fetch_sub(1, std::memory_order_acq_rel) == 1) {
    delete &shared;
  }
}

trace_ptr share_trace(std::optional<trace_context> trace) {
  return trace_ptr{trace ? new trace_node{std::move(*trace)} : nullptr};
}

void set_trace(letter& message, trace_ptr trace) noexcept {
  if (!trace && !message.type.traced()) {
    return;
  }
  message.type.set_traced(static_cast<bool>(trace));
  trace_shelf& shelf = trace_shelf::of(message);
  const std::scoped_lock lock{shelf.mutex};
  if (trace) {
    shelf.traces[&message] = std::move(trace);
  } else {
    shelf.traces.erase(&message);
  }
}

trace_ptr trace_of(const letter& message) {
  if (!message.type.traced()) {
    return {};
  }
  trace_shelf& shelf = trace_shelf::of(message);
  const std::scoped_lock lock{shelf.mutex};
  return shelf.traces.at(&message);
}

bool run_in_trace::await_ready() {
  const trace_activation active{inner_};
  return work_.start(*this);
}

void run_in_trace::finished(task_frame& /*frame*/) noexcept {
  const trace_activation active{std::move(outer_)};
  waiter_.resume();
}

open_span::open_span(const endpoint& actor, const letter& message) : trace_{trace_of(message)} {
  const trace_context& parent = trace_.get()->context;
  exporter_ = parent.sampled() ? actor.home().exporter() : nullptr;
  if (exporter_) {
    record_.context = child_of(parent);
    record_.parent_id = parent.span_id;
    record_.actor = actor.path();
    record_.message_type = message.type->name;
    record_.start = std::chrono::system_clock::now();
    trace_ = share_trace(record_.context);
    trace_.get()->handler = &actor;
  }
}

open_span::~open_span() {
  if (exporter_) {
    record_.end = std::chrono::system_clock::now();
    record_.failure = trace_.get()->failure;
    const trace_activation none; // Or what the exporter sends would make spans without end.
    guarded([this] { (*exporter_)(record_); });
  }
}

void fail_span(const endpoint& actor, const error& cause) {
  if (active_trace != nullptr && active_trace->handler == &actor) {
    active_trace->failure = cause.what();
  }
}

} // namespace detail

std::optional<trace_context> current_trace() {
  return detail::active_trace != nullptr ? std::optional{detail::active_trace->context}
                                         : std::nullopt;
}

void export_spans(context& ctx, std::function<void(const span&)> exporter) {
  detail::endpoint_of(ctx).home().set_exporter(
      exporter ? std::make_shared<const decltype(exporter)>(std::move(exporter)) : nullptr);
}

} // namespace weir
