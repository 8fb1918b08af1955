#pragma once

#include "sweep.hpp"

#include "weir/streams.hpp"

namespace bench::sweep {

/// `size` different strings, each too long to be stored in place.
inline weir::source<std::string> texts(number size) {
  return weir::range(0, size) | weir::map([](number each) {
           return std::to_string(each * 7919).append(" readings have come so far");
         });
}

template <weir::source_like Source>
work count_of(Source elements) {
  co_return co_await (std::move(elements) | weir::count());
}

} // namespace bench::sweep
