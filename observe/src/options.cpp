#include "weir/observe/options.hpp"

#include "weir/settings.hpp"

namespace weir {

observe_options load_observe_options(const std::filesystem::path& file, observe_options options) {
  const setting_map fields{{"metrics_listen", &options.metrics_listen},
                           {"dashboard", &options.dashboard},
                           {"dashboard_listen", &options.dashboard_listen},
                           {"dashboard_hosts", &options.dashboard_hosts},
                           {"log_format", &options.log_format},
                           {"interval", &options.interval},
                           {"stuck_after", &options.stuck_after}};
  settings{file}.load(fields, "observe", "WEIR_OBSERVE_");
  return options;
}

} // namespace weir
