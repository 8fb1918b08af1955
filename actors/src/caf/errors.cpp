#include "errors.hpp"

#include <caf/error.hpp>
#include <caf/exit_reason.hpp>
#include <caf/make_message.hpp>
#include <caf/sec.hpp>

namespace weir::detail {

caf::error to_native(const error& failure) {
  const auto code = failure.code() == errc::stopped      ? caf::sec::request_receiver_down
                    : failure.code() == errc::wrong_type ? caf::sec::unexpected_message
                                                         : caf::sec::runtime_error;
  return caf::make_error(code, std::string{failure.what()});
}

caf::error to_native(const exit_reason& reason) {
  if (reason.failed()) {
    return to_native(reason.cause());
  }
  return reason.normal() ? caf::error{} : caf::make_error(caf::exit_reason::user_shutdown);
}

exit_reason from_native(const caf::error& reason) {
  if (!reason) {
    return {};
  }
  if (reason == caf::exit_reason::user_shutdown) {
    return exit_reason::shutdown();
  }
  const bool undelivered = reason == caf::sec::request_receiver_down;
  return error{undelivered ? errc::stopped : errc::crashed,
               "a CAF actor failed: " + caf::to_string(reason)};
}

} // namespace weir::detail
