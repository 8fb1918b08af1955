#include "keys.hpp"
#include "kinds.hpp"

#include <sstream>

namespace weir {

std::unique_ptr<registry> open_registry(context& owner, const node& self,
                                        const cluster_options& options) {
  static_cast<void>(detail::keys::folder("", options.name));
  std::ranges::for_each(options.roles, detail::keys::expect_text);
  if (options.lease < std::chrono::milliseconds{100} || options.lease > std::chrono::hours{1}) {
    throw error{errc::invalid_argument,
                "a cluster's lease must be from 100ms to 1h, not " + to_string(options.lease)};
  }
  constexpr std::string_view scheme = "etcd://";
  if (!options.registry.starts_with(scheme)) {
    return detail::open_embedded(owner, self, options);
  }
  std::vector<std::string> endpoints;
  std::istringstream list{options.registry.substr(scheme.size()) + ','};
  for (std::string each; std::getline(list >> std::ws, each, ',');) {
    endpoints.push_back(each);
  }
  return detail::open_etcd(endpoints, options);
}

} // namespace weir
