#pragma once

#include "weir/streams/detail/cutting.hpp"
#include "weir/streams/source.hpp"

#include <string>

namespace weir::detail {

/// The cutter that turns pieces of bytes into elements, through a decoder with these members:
///
///     bool has_next();          // throws once it has reached input that is wrong
///     value_type take();        // after `has_next`
///     void add(std::string);    // only while it has no next
///     void finish();            // the input has ended
template <class Decoder>
struct decoding : Decoder {
  using value_type = decltype(std::declval<Decoder&>().take());

  static std::size_t wanted(std::size_t /*demand*/) noexcept { return 1; }
  bool empty() { return !this->has_next(); }

  void cut(std::size_t demand, auto& emit) {
    for (bool more = true; more && demand > 0 && this->has_next(); --demand) {
      more = emit(this->take());
    }
  }
};

/// The flow that gives each run a copy of `decoder`.
template <class Decoder>
auto decode_with(Decoder decoder, operator_name name = {}) {
  return stage_operation(
      [decoder](any_stage<std::string> upstream, run_scope&) {
        return cutting{std::move(upstream), decoding<Decoder>{decoder}};
      },
      name);
}

} // namespace weir::detail
