#pragma once

#include "weir/streams/detail/grouping.hpp"
#include "weir/streams/detail/ports.hpp"

namespace weir {

/// Emits a `group` for each new `key_of(element)`, and feeds it the elements with that key, in
/// order. An open group has a buffer like a hop's, and when that is full upstream waits. Groups
/// that are not open yet share a backlog. If that fills while the open ones starve, as when fewer
/// are merged at a time than there are keys, the stream fails with `errc::limit_exceeded` instead
/// of hanging. Upstream is cancelled once this stream and every group have been.
template <std::copy_constructible KeyOf>
auto group_by(KeyOf key_of, const group_options& limits = {}) {
  detail::expect_at_least_one(std::min(limits.max_backlog, limits.max_backlog_bytes),
                              "the backlog of group_by");
  return operation{[key_of = std::move(key_of), limits]<source_like Source>(Source upstream) {
    using element = element_of<Source>;
    detail::expect_callable<KeyOf, const element&>();
    using key = std::remove_cvref_t<std::invoke_result_t<KeyOf&, const element&>>;
    return pipeline{[key_of, limits, upstream = std::move(upstream)](run_scope& scope) {
      // Both functions are called before the task first suspends, and never again.
      std::optional<detail::branch<group<key, element>>> groups;
      std::exception_ptr failure;
      const auto open = [&](run_scope& own) {
        try {
          return upstream.open(own);
        } catch (...) {
          failure = std::current_exception();
          throw;
        }
      };
      scope.keep(detail::drive(pipeline{open}, [&](stage_of<Source> stage, run_scope& own) {
        return detail::grouping<stage_of<Source>, KeyOf, key>{std::move(stage), key_of, limits,
                                                              groups, own};
      }));
      if (!groups) {
        std::rethrow_exception(failure ? failure : detail::producer_stopped());
      }
      return groups->open(scope);
    }};
  }};
}

} // namespace weir
