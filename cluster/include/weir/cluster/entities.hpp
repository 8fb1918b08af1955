#pragma once

#include "weir/actors/ref.hpp"

#include <memory>

namespace weir {

/// What an entity or a singleton is given, if its constructor takes it after any context.
struct ownership {
  /// Empty for a singleton.
  std::string id;

  /// The fencing token: above that of every earlier owner of its shard. A store that keeps the
  /// highest it has seen, and refuses writes with a lower one, is safe from an owner that was
  /// paused.
  std::uint64_t token;
};

namespace detail {

class route_table;

endpoint_ptr entity_at(const route_table& routes, std::string_view id);

} // namespace detail

/// One kind of entity, wherever in the cluster each lives. Any thread may use it.
template <protocol_type Protocol>
class entities {
public:
  explicit entities(std::shared_ptr<const detail::route_table> routes) noexcept
      : routes_{std::move(routes)} {}

  /// The entity with this id, which starts at its first message. Making a ref is cheap and sends
  /// nothing. Stopping it only puts it to rest until its next message, so `stopped` is ready only
  /// when this member leaves. An id over 1,024 bytes is `errc::invalid_argument`.
  [[nodiscard]] weir::ref<Protocol> ref(std::string_view id) const {
    return weir::ref<Protocol>{detail::entity_at(*routes_, id)};
  }

private:
  std::shared_ptr<const detail::route_table> routes_;
};

} // namespace weir
