#pragma once

#include "weir/actors/detail/actor_type.hpp"

#include <mutex>
#include <unordered_map>

namespace weir::detail {

/// The named actors of a system, by path. An actor takes its name out before it goes.
class name_table {
public:
  /// Throws `errc::name_taken`. The table keeps a view of `path`.
  void add(std::string_view path, endpoint& actor, const actor_type& type);

  /// Does nothing unless `actor` has the name.
  void remove(std::string_view path, const endpoint& actor) noexcept;

  endpoint_ptr find(std::string_view path, signature_list wanted);

private:
  struct entry {
    endpoint* actor;
    const actor_type* type;
  };

  std::mutex mutex_;
  std::unordered_map<std::string_view, entry> entries_;
};

} // namespace weir::detail
