#pragma once

#include "weir/streams/detail/stepping.hpp"

#include <functional>
#include <unordered_set>

// These compare `key(element)`, or the element itself if there is no `key`, and keep copies of it.
namespace weir {

/// How many different keys `distinct` may remember.
struct distinct_options {
  std::size_t elements = 1'000'000;
  std::size_t bytes = std::size_t{256} * 1024 * 1024;
};

namespace detail {

template <class Key, class Element>
using key_of = std::remove_cvref_t<std::invoke_result_t<Key&, const Element&>>;

[[noreturn]] void throw_too_many_keys(const distinct_options& limits);

} // namespace detail

/// Drops each element whose key has been seen before. Beyond `limits` it fails with
/// `errc::limit_exceeded`, since to forget a key would let a repeat through.
template <std::copy_constructible Key>
auto distinct(Key key, distinct_options limits = {}) {
  return stage_operation(
      [key = std::move(key), limits]<class Upstream>(Upstream upstream, run_scope&) {
        using in = element_of<Upstream>;
        using keys = std::unordered_set<detail::key_of<Key, in>>;
        return detail::stepped<in>(
            std::move(upstream), [own = key, limits, seen = keys{},
                                  bytes = std::size_t{0}](in&& element, auto& emit) mutable {
              const auto [kept, is_new] = seen.insert(std::invoke(own, std::as_const(element)));
              bytes += is_new ? bytes_of(*kept) : 0;
              if (seen.size() > limits.elements || bytes > limits.bytes) {
                detail::throw_too_many_keys(limits);
              }
              return !is_new || emit(std::move(element));
            });
      });
}

inline auto distinct(distinct_options limits = {}) {
  return distinct(std::identity{}, limits);
}

/// Drops each element whose key equals that of the one before.
template <std::copy_constructible Key = std::identity>
auto distinct_until_changed(Key key = {}) {
  return stage_operation([key = std::move(key)]<class Upstream>(Upstream upstream, run_scope&) {
    using in = element_of<Upstream>;
    return detail::stepped<in>(std::move(upstream),
                               [own = key, last = std::optional<detail::key_of<Key, in>>{}](
                                   in&& element, auto& emit) mutable -> bool {
                                 const auto& next = std::invoke(own, std::as_const(element));
                                 if (last && *last == next) {
                                   return true;
                                 }
                                 last = next;
                                 return emit(std::move(element));
                               });
  });
}

} // namespace weir
