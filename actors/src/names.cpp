#include "names.hpp"

#include "weir/actors/detail/supervised.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace weir::detail {

void name_table::add(std::string_view path, endpoint& actor, const actor_type& type) {
  const std::scoped_lock lock{mutex_};
  if (!entries_.try_emplace(path, entry{&actor, &type}).second) {
    throw error{errc::name_taken, fmt::format("an actor named \"{}\" exists already", path)};
  }
}

void name_table::remove(std::string_view path, const endpoint& actor) noexcept {
  const std::scoped_lock lock{mutex_};
  if (const auto found = entries_.find(path);
      found != entries_.end() && found->second.actor == &actor) {
    entries_.erase(found);
  }
}

endpoint_ptr name_table::find(std::string_view path, signature_list wanted) {
  const std::scoped_lock lock{mutex_};
  const auto found = entries_.find(path);
  if (found == entries_.end()) {
    throw error{errc::not_found, fmt::format("no actor is named \"{}\"", path)};
  }
  const auto [actor, type] = found->second;
  for (const std::type_info* signature : wanted) {
    if (std::ranges::none_of(type->speaks, [&](const auto* own) { return *own == *signature; })) {
      throw error{errc::wrong_type,
                  fmt::format("\"{}\" is a {}, which does not speak all of the protocol asked for",
                              path, type->name)};
    }
  }
  return endpoint_ptr{actor};
}

} // namespace weir::detail
