#pragma once

#include "weir/streams/detail/flattening.hpp"

// Each of these makes a source of every element with `make(element)`, and emits what those give.
// None buffers. When an inner source fails, all the others are cancelled.
namespace weir {

/// One source after another. A failure of the outer source follows the inner one that is open.
template <std::copy_constructible Make>
auto concat_map(Make make) {
  return detail::flattened<detail::flatten::in_turn>(1, std::move(make));
}

/// Up to `slots` sources at once, taking turns. It asks for no more elements than it has free
/// slots. A failure of the outer source cancels the inner ones at once.
template <std::copy_constructible Make>
auto merge_map(std::size_t slots, Make make) {
  return detail::flattened<detail::flatten::together>(slots, std::move(make));
}

/// Only the newest source: each element cancels the one before, as does the outer source's failure.
template <std::copy_constructible Make>
auto switch_map(Make make) {
  return detail::flattened<detail::flatten::latest>(1, std::move(make));
}

} // namespace weir
