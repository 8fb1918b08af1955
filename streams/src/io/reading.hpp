#pragma once

#include "weir/streams/source.hpp"

namespace weir::detail {

/// The stage that emits what `co_await reader.read()` gives, an optional that is empty at the end.
/// It reads one element ahead.
template <class Reader>
class reading {
public:
  using read_type = awaited_t<decltype(std::declval<Reader&>().read())>;
  using value_type = typename read_type::value_type;

  template <class... Args>
  explicit reading(run_scope& scope, Args&&... args)
      : scope_{&scope}, reader_{std::make_unique<Reader>(std::forward<Args>(args)...)} {
    read_ahead();
  }

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    if (!held_) {
      if (!next_.done()) {
        return progress::waiting;
      }
      held_ = next_.take();
      if (!held_) {
        return progress::done;
      }
    }
    if (demand > 0) {
      read_ahead();
      emit(*std::exchange(held_, std::nullopt));
    }
    return progress::ready;
  }

private:
  void read_ahead() {
    next_ = reader_->read();
    scope_->start(next_);
  }

  run_scope* scope_;
  std::unique_ptr<Reader> reader_; // The running call points to it.
  task<read_type> next_;
  read_type held_;
};

/// The source that gives each run a `Reader{args...}`.
template <class Reader, class... Args>
auto read_with(Args... args) {
  return pipeline{[=](run_scope& scope) { return reading<Reader>{scope, args...}; }, "read"};
}

} // namespace weir::detail
