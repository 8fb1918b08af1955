#include "weir/messaging/detail/tracing.hpp"

namespace weir::messaging::detail {

std::optional<trace_context> trace_of(const metadata& about) {
  const auto parent = about.header("traceparent");
  return parent ? trace_context::parse(*parent, about.header("tracestate").value_or(""))
                : std::nullopt;
}

void stamp_trace(metadata& about) {
  if (const auto trace = current_trace(); trace && !about.header("traceparent")) {
    about.set_header("traceparent", trace->traceparent());
    if (!trace->tracestate.empty()) {
      about.set_header("tracestate", trace->tracestate);
    }
  }
}

task<> in_trace_of(const metadata& about, task<> work) {
  if (auto trace = trace_of(about)) {
    return with_trace(std::move(trace),
                      [traced = std::move(work)]() mutable { return std::move(traced); });
  }
  return work;
}

} // namespace weir::messaging::detail
