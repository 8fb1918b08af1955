#include "trace_node.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <span>

// The text of a trace context, as https://www.w3.org/TR/trace-context/ has it.
namespace weir {
namespace {

constexpr std::size_t traceparent_length = 55;
constexpr std::size_t max_tracestate_length = 512;

bool is_zero(std::span<const std::uint8_t> id) {
  return std::ranges::all_of(id, [](std::uint8_t byte) { return byte == 0; });
}

void randomise(std::span<std::uint8_t> id) {
  thread_local std::mt19937_64 bits = [] {
    std::random_device device;
    std::seed_seq seed{device(), device(), device(), device()};
    return std::mt19937_64{seed};
  }();
  do {
    std::ranges::generate(id, [] { return static_cast<std::uint8_t>(bits()); });
  } while (is_zero(id));
}

/// Takes lower-case hex, and the dash after it if anything follows, off the front of `text`.
bool take_field(std::string_view& text, std::span<std::uint8_t> into) {
  constexpr std::string_view digits = "0123456789abcdef";
  const std::string_view field = text.substr(0, text.find('-'));
  if (field.size() != 2 * into.size() || field.find_first_not_of(digits) != field.npos) {
    return false;
  }
  for (std::size_t each = 0; each < into.size(); ++each) {
    into[each] = static_cast<std::uint8_t>(16 * digits.find(field[2 * each])
                                           + digits.find(field[2 * each + 1]));
  }
  text.remove_prefix(std::min(field.size() + 1, text.size()));
  return true;
}

} // namespace

trace_context trace_context::start() {
  trace_context first{.flags = 1};
  randomise(first.trace_id);
  return detail::child_of(std::move(first));
}

std::optional<trace_context> trace_context::parse(std::string_view traceparent,
                                                  std::string_view tracestate) {
  trace_context read;
  std::uint8_t version = 0;
  std::string_view rest = traceparent;
  // A later version may have more fields.
  if (!take_field(rest, {&version, 1}) || !take_field(rest, read.trace_id)
      || !take_field(rest, read.span_id) || !take_field(rest, {&read.flags, 1}) || version == 0xff
      || (version == 0 && traceparent.size() != traceparent_length) || is_zero(read.trace_id)
      || is_zero(read.span_id)) {
    return std::nullopt;
  }
  if (tracestate.size() <= max_tracestate_length
      && std::ranges::all_of(tracestate, [](char each) { return each >= ' ' && each <= '~'; })) {
    read.tracestate = tracestate;
  }
  return read;
}

std::string trace_context::traceparent() const {
  return fmt::format("00-{:02x}-{:02x}-{:02x}", fmt::join(trace_id, ""), fmt::join(span_id, ""),
                     flags);
}

namespace detail {

trace_context child_of(trace_context parent) {
  randomise(parent.span_id);
  return parent;
}

std::string trace_bytes(const letter& message) {
  const trace_ptr trace = trace_of(message);
  return trace ? trace.get()->context.traceparent() + trace.get()->context.tracestate : "";
}

void set_trace_bytes(letter& message, std::string_view bytes) {
  const std::string_view traceparent = bytes.substr(0, traceparent_length);
  set_trace(message,
            share_trace(trace_context::parse(traceparent, bytes.substr(traceparent.size()))));
}

} // namespace detail
} // namespace weir
