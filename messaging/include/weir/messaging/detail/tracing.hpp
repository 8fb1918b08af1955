#pragma once

#include "weir/actors/trace.hpp"
#include "weir/messaging/message.hpp"

// A trace follows a message as its W3C headers, so it passes through brokers as any header does.
namespace weir::messaging::detail {

std::optional<trace_context> trace_of(const metadata& about);

/// Gives a message that has no `traceparent` that of the running code, if there is one.
void stamp_trace(metadata& about);

/// `work`, under the message's trace if it has one.
task<> in_trace_of(const metadata& about, task<> work);

} // namespace weir::messaging::detail
