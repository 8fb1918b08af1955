#include "weir/actors/when.hpp"

#include <algorithm>

namespace weir::detail {

bool join::await_ready() {
  if (needed_ > tasks_.size()) {
    throw error{errc::invalid_argument, "when_any needs at least one thing to wait for"};
  }
  return needed_ == 0 || std::ranges::any_of(tasks_, [this](task_base* each) {
           return each->start(*this) && count(each->frame());
         });
}

std::size_t join::await_resume() const {
  if (last_ != nullptr && last_->exception) {
    std::rethrow_exception(last_->exception);
  }
  const auto last =
      std::ranges::find_if(tasks_, [this](task_base* each) { return &each->frame() == last_; });
  return static_cast<std::size_t>(last - tasks_.begin());
}

void join::finished(task_frame& frame) noexcept {
  if (count(frame)) {
    waiter_.resume();
  }
}

bool join::count(task_frame& frame) noexcept {
  last_ = &frame;
  return --needed_ == 0 || frame.exception;
}

void throw_timeout(duration limit) {
  throw error{errc::timeout, "not finished within " + weir::to_string(limit)};
}

} // namespace weir::detail
