#pragma once

#include "weir/streams/source.hpp"

#include <string>

namespace weir::detail {

/// The stage that turns pieces of bytes into elements, through a decoder with these members:
///
///     bool has_next();          // throws once it has reached input that is wrong
///     value_type take();        // after `has_next`
///     void add(std::string);    // only while it has no next
///     void finish();            // the input has ended
template <class Decoder>
class decoding {
public:
  using value_type = decltype(std::declval<Decoder&>().take());

  decoding(any_stage<std::string> upstream, Decoder decoder)
      : upstream_{std::move(upstream)}, decoder_{std::move(decoder)} {}

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    if (!ended_ && !decoder_.has_next()) {
      const auto state =
          try_pull(upstream_, std::min<std::size_t>(demand, 1), [this](std::string&& piece) {
            decoder_.add(std::move(piece));
            return true;
          });
      if (state.value_or(progress::done) == progress::done) {
        ended_ = state.map([](progress) {});
      } else if (!decoder_.has_next()) {
        return *state;
      }
    }
    for (bool more = true; more && demand > 0 && decoder_.has_next(); --demand) {
      more = emit(decoder_.take());
    }
    if (!ended_ || decoder_.has_next()) {
      return progress::ready;
    }
    value_or_raise(*ended_);
    if (!std::exchange(finished_, true)) {
      decoder_.finish();
    }
    return decoder_.has_next() ? progress::ready : progress::done;
  }

private:
  any_stage<std::string> upstream_;
  Decoder decoder_;
  std::optional<result<void>> ended_;
  bool finished_ = false;
};

/// The flow that gives each run a copy of `decoder`.
template <class Decoder>
auto decode_with(Decoder decoder, operator_name name = {}) {
  return stage_operation(
      [decoder](any_stage<std::string> upstream, run_scope&) {
        return decoding<Decoder>{std::move(upstream), decoder};
      },
      name);
}

} // namespace weir::detail
