#pragma once

#include "weir/streams/detail/confluence.hpp"
#include "weir/streams/run.hpp"

namespace weir {

/// One stream, fed by producers that come and go. They take turns, and each one's order is kept. It
/// is a handle: cheap to copy, and any thread may use it.
template <class T>
class merge_hub {
public:
  /// Each producer is pulled up to `buffer` elements, or 256 KiB, ahead of the consumer.
  explicit merge_hub(std::size_t buffer = 256)
      : merge_hub{buffer, std::make_shared<detail::confluence<T>>()} {}

  /// Joins a stream to the hub. Its task ends once the consumer has taken its last element, or has
  /// itself ended. A producer's failure is thrown by its own task, and the hub goes on.
  [[nodiscard]] auto sink() const {
    return terminal_operation(
        [way = entrance_, most = buffer_]<class Upstream>(Upstream upstream, run_scope& scope) {
          static_assert(std::same_as<element_of<Upstream>, T>,
                        "weir: the stream's elements are not the hub's.");
          return detail::contributing<Upstream, T>{std::move(upstream), way->share(), most, scope};
        });
  }

  /// The merged elements. It can be run once, and cancelling it cancels every producer.
  [[nodiscard]] auto source() const { return merged_; }

  /// Refuses new producers with `errc::stopped`, and ends the source after those that have joined.
  /// So does dropping the last copy of the hub and of its sinks.
  void close() const noexcept { (*entrance_)->close(); }

private:
  using entrance = detail::membership<detail::confluence<T>, &detail::confluence<T>::close>;

  merge_hub(std::size_t buffer, const std::shared_ptr<detail::confluence<T>>& shared)
      : buffer_{buffer}, entrance_{std::make_shared<entrance>(shared)},
        merged_{detail::confluence_reader<T>{shared}, "a merge_hub's source"} {
    detail::expect_at_least_one(buffer, "a producer's buffer");
  }

  std::size_t buffer_;
  std::shared_ptr<entrance> entrance_;
  detail::single_use<detail::confluence_reader<T>> merged_;
};

} // namespace weir
