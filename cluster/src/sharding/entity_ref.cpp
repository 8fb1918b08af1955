#include "outbound.hpp"

#include <fmt/core.h>

namespace weir::detail {
namespace {

/// Many are made for one message, so it spares those the atomic operations of a `counted_endpoint`.
/// Its queue keeps the system alive.
class entity_endpoint final : public endpoint, public pooled {
public:
  entity_endpoint(const route_table& routes, std::string_view id)
      : endpoint{routes.home}, queue_{routes.queues[shard_of(id, routes.queues.size())]}, id_{id} {}

  // Whoever has the only reference races with no one.
  void retain() noexcept override {
    references_.load(std::memory_order_relaxed) == 0
        ? references_.store(1, std::memory_order_relaxed)
        : void(references_.fetch_add(1, std::memory_order_relaxed));
  }

  void release() noexcept override {
    if (references_.load(std::memory_order_acquire) == 1
        || references_.fetch_sub(1, std::memory_order_acq_rel) == 1) {
      delete this;
    }
  }

  void tell(owned<letter> message) noexcept override {
    queue_->offer(id_, {*this, message, when_full::hold});
  }

  bool try_tell(owned<letter>& message) noexcept override {
    return queue_->offer(id_, {*this, message, when_full::refuse});
  }

  void tell_when_room(owned<letter> message, promise<void> admitted) noexcept override {
    queue_->offer(id_, {*this, message, when_full::wait, &admitted});
  }

  void stop(exit_reason /*reason*/, stop_mode mode) noexcept override {
    queue_->signal({id_, mode == stop_mode::drain ? v1::EntityItem::DRAIN
                         : mode == stop_mode::now ? v1::EntityItem::STOP
                                                  : v1::EntityItem::KILL});
  }

  void watch(promise<exit_reason> stopped) noexcept override {
    queue_->route.endpoint().watch(std::move(stopped));
  }

  [[nodiscard]] bool alive() const noexcept override { return queue_->route.endpoint().alive(); }
  [[nodiscard]] std::size_t backlog() const noexcept override { return queue_->backlog(); }
  [[nodiscard]] std::string path() const override { return queue_->kind().path_of(id_); }

private:
  std::atomic<std::size_t> references_ = 0;
  std::shared_ptr<outbound_queue> queue_;
  std::string id_;
};

} // namespace

endpoint_ptr entity_at(const route_table& routes, std::string_view id) {
  if (id.size() > max_id_bytes) {
    throw error{errc::invalid_argument, fmt::format("an entity's id has {} bytes, and may have {}",
                                                    id.size(), max_id_bytes)};
  }
  return endpoint_ptr{new entity_endpoint{routes, id}};
}

} // namespace weir::detail
