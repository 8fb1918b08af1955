#pragma once

#include "weir/actors/detail/envelope.hpp"

#include <vector>

namespace weir::detail {

/// Work that must not happen under a link's lock, such as completing a promise or dropping a ref.
/// Declare it before the lock: it does that work when it goes.
class aftermath {
public:
  aftermath() = default;
  aftermath(const aftermath&) = delete;
  aftermath& operator=(const aftermath&) = delete;

  ~aftermath() {
    for (owned<envelope>& each : work_) {
      const auto open = each->type->open;
      open(each.release());
    }
  }

  template <std::invocable Work>
  void add(Work work) {
    work_.push_back(make_action<lane::signal>(std::move(work)));
  }

private:
  std::vector<owned<envelope>> work_;
};

} // namespace weir::detail
