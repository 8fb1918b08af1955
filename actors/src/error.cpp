#include "weir/actors/error.hpp"

#include "weir/actors/detail/descriptor.hpp"
#include "weir/actors/detail/shortage.hpp"
#include "weir/actors/exit_reason.hpp"

#include <sys/eventfd.h>

#include <cerrno>
#include <system_error>
#include <vector>

namespace weir {
namespace {

struct shortage_error : error {
  using error::error;
};

} // namespace

error::error(errc code, const std::string& text, const error& cause)
    : runtime_error{text}, code_{code}, exception_{cause.exception_}, origin_{cause.origin_} {
}

error error::from(const std::exception_ptr& exception) {
  return *detail::guarded([&] { std::rethrow_exception(exception); });
}

error error::caught(const std::exception& exception) {
  const auto* own = dynamic_cast<const error*>(&exception);
  if (own != nullptr && typeid(*own) == typeid(error)) {
    return *own;
  }
  error wrapper{own != nullptr ? own->code_ : errc::failed, exception.what()};
  wrapper.wraps_ = true;
  // On the Itanium ABI an exception_ptr shares the thrown object, so the address stays good.
  wrapper.exception_ = std::current_exception();
  wrapper.origin_ = &exception;
  return wrapper;
}

error error::from_errno(const std::string& action) {
  const int number = errno;
  const std::string text = action + ": " + std::generic_category().message(number);
  if (detail::is_shortage(number)) {
    return {errc::io, text, from(std::make_exception_ptr(shortage_error{errc::io, text}))};
  }
  return {errc::io, text};
}

bool detail::is_shortage(int number) noexcept {
  return number == EMFILE || number == ENFILE || number == ENOSPC || number == EDQUOT
         || number == ENOBUFS || number == ENOMEM;
}

bool detail::is_shortage(const error& failure) noexcept {
  return failure.as<shortage_error>() != nullptr;
}

bool detail::has_spare_descriptors(std::size_t count) {
  std::vector<descriptor> held(count);
  for (descriptor& each : held) {
    if (each = descriptor{::eventfd(0, EFD_CLOEXEC)}; !each) {
      return false;
    }
  }
  return true;
}

void error::raise() const {
  if (wraps_) {
    std::rethrow_exception(exception_);
  }
  throw error{*this};
}

exit_reason::exit_reason(error cause, std::string_view handling)
    : details_{new details{std::move(cause), handling, true}} {
}

exit_reason exit_reason::shutdown() noexcept {
  static details shut_down{{errc::stopped, "shut down"}, {}, false};
  exit_reason reason;
  reason.details_ = &shut_down;
  return reason;
}

const error& exit_reason::cause() const noexcept {
  static const error normal{errc::stopped, "stopped normally"};
  return details_ ? details_->cause : normal;
}

} // namespace weir
