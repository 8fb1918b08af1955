#pragma once

#include "weir/actors/trace.hpp"

namespace weir::detail {

/// A context, as letters and coroutines share it.
struct trace_node {
  trace_context context;
  std::atomic<std::size_t> references = 0;

  // If it is a handler's span: the actor, which alone touches `failure`.
  const endpoint* handler = nullptr;
  std::optional<std::string> failure{};
};

using span_exporter = std::shared_ptr<const std::function<void(const span&)>>;

trace_ptr trace_of(const letter& message);

/// The same trace, with a new span id.
trace_context child_of(trace_context parent);

/// A handler's work on a traced letter. If it is a span, that is exported when this is destroyed.
class open_span {
public:
  open_span(const endpoint& actor, const letter& message);
  open_span(open_span&&) noexcept = default;
  ~open_span();

  [[nodiscard]] const trace_ptr& trace() const noexcept { return trace_; }

private:
  trace_ptr trace_;
  span_exporter exporter_;
  span record_{};
};

/// Notes in the active span that `actor` failed, if the span is that actor's.
void fail_span(const endpoint& actor, const error& cause);

} // namespace weir::detail
