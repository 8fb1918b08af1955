#pragma once

#include "weir/actors/error.hpp"

#include <memory>
#include <string>
#include <string_view>

namespace weir {

/// Why an actor or a supervised child ended: normally (the default), by shutdown, or by an error.
class exit_reason {
public:
  exit_reason() = default;

  /// A failure. `handling` is static text that names what the actor was doing.
  exit_reason(error cause, std::string_view handling = {});

  /// Its parent, its supervisor or its system asked it to stop.
  static exit_reason shutdown() noexcept;

  [[nodiscard]] bool normal() const noexcept { return details_ == nullptr; }
  [[nodiscard]] bool failed() const noexcept { return details_ && details_->failed; }

  /// The failure, or an `errc::stopped` that says how the actor ended.
  [[nodiscard]] const error& cause() const noexcept;

  /// The type of the message whose handler threw, if one did.
  [[nodiscard]] std::string_view handling() const noexcept {
    return details_ ? details_->handling : std::string_view{};
  }

private:
  struct details {
    error cause;
    std::string_view handling;
    bool failed;
  };

  std::shared_ptr<const details> details_;
};

} // namespace weir
