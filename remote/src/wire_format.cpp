#include "weir/remote/detail/wire_format.hpp"

#include "weir/remote/detail/offer.hpp"
#include "weir/remote/remote_error.hpp"

#include <fmt/core.h>

namespace weir::detail {
namespace {

/// An error's text must not be what pushes a frame past the size limit.
constexpr std::size_t max_text_bytes = 4096;

} // namespace

void throw_malformed() {
  throw error{errc::bad_input, "the peer sent a frame that is not valid Protobuf"};
}

error unreadable(const proto& type) {
  return {errc::bad_input,
          fmt::format("a message could not be parsed as {}: it is malformed, nested over 100 "
                      "deep, or has a string that is not UTF-8",
                      type.GetTypeName())};
}

error too_large(const proto& message, std::size_t bytes, std::size_t limit) {
  return {errc::limit_exceeded,
          fmt::format("a {} of {} bytes is over the limit of {}: raise max_message_bytes "
                      "on both nodes",
                      message.GetTypeName(), bytes, limit)};
}

void parse_argument(proto& into, const std::string& bytes) {
  if (!parse(into, bytes)) {
    throw unreadable(into);
  }
}

void to_wire(const any_argument& argument, google::protobuf::Any& into) {
  if (!argument.type.empty()) {
    into.set_type_url("type.googleapis.com/" + argument.type);
    into.set_value(argument.bytes);
  }
}

std::string_view type_in(const google::protobuf::Any& packed) noexcept {
  const std::string_view url = packed.type_url();
  return url.substr(url.rfind('/') + 1);
}

void to_wire(const error& failure, const std::string& this_node, v1::Failure& into) {
  const auto* relayed = failure.as<remote_error>();
  const bool unchanged = relayed != nullptr && std::string_view{relayed->what()} == failure.what();
  into.set_code(static_cast<std::uint32_t>(failure.code()));
  into.set_text((unchanged ? relayed->text() : failure.what()).substr(0, max_text_bytes));
  into.set_node(unchanged ? relayed->node() : this_node);
}

error from_wire(const v1::Failure& failure) {
  return error::from(std::make_exception_ptr(
      remote_error{wire::errc_from(failure.code()), failure.text(), failure.node()}));
}

void to_wire(const exit_reason& reason, const std::string& this_node, v1::Exit& into) {
  if (reason.failed()) {
    to_wire(reason.cause(), this_node, *into.mutable_failure());
  } else {
    into.set_shutdown(!reason.normal());
  }
}

exit_reason from_wire(const v1::Exit& reason) {
  if (reason.has_failure()) {
    return from_wire(reason.failure());
  }
  return reason.shutdown() ? exit_reason::shutdown() : exit_reason{};
}

} // namespace weir::detail
