#pragma once

#include "weir/actors/time.hpp"

#include <filesystem>
#include <string>
#include <vector>

namespace weir {

struct observe_options {
  /// `HOST:PORT` for `/metrics`, `/healthz` and `/readyz`, over plain HTTP. Empty serves none.
  std::string metrics_listen{};

  bool dashboard = false;

  /// Whoever can reach this address sees the dashboard: it has no login.
  std::string dashboard_listen = "127.0.0.1:0";

  /// Names that browsers may use for the dashboard, besides `localhost` and IP addresses.
  std::vector<std::string> dashboard_hosts{};

  /// `text` or `json`.
  std::string log_format = "text";

  /// How often the observer looks. At least 10 ms.
  duration interval = std::chrono::seconds{1};

  /// A handler that takes longer is reported. An ask has timed out by then, unless told otherwise.
  duration stuck_after = std::chrono::seconds{5};
};

/// `options`, changed by the `[observe]` table of the TOML file if one is given, and then by
/// variables such as `WEIR_OBSERVE_DASHBOARD`. An unknown key or a bad value throws
/// `errc::bad_input`.
observe_options load_observe_options(const std::filesystem::path& file = {},
                                     observe_options options = {});

} // namespace weir
