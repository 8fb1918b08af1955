#include "weather.hpp"

#include "weir/actors/run.hpp"

#include <CLI/CLI.hpp>

int main(int argc, char** argv) {
  weather::job job;
  std::uint64_t rows = 0;
  std::string config;
  std::string listen;
  CLI::App app{"Prints each station's min/mean/max from rows of station;temperature."};
  auto* mode = app.add_option_group("What to do")->require_option(1);
  app.add_option("--nodes", job.nodes, "Worker processes to start")
      ->check(CLI::Range(1, 64))
      ->capture_default_str();
  app.add_flag("--chaos", job.chaos, "Crash actors and kill workers meanwhile");
  app.add_flag_callback(
      "--dashboard",
      [&] {
        job.observe.dashboard = true;
        mode->require_option(0, 1);
      },
      "Serve a live dashboard; with no FILE, read made-up rows until Ctrl-C");
  app.add_option("--worker", job.workers,
                 "Use the worker at this address, and start none; may be repeated")
      ->allow_extra_args(false)
      ->excludes("--nodes");
  app.add_option("--config", config,
                 "With --worker or --serve: a TOML file of node settings, as for TLS");
  const auto* file =
      mode->add_option("FILE", job.file, "The file to read, or - for standard input");
  const auto* generate = mode->add_option("--generate", rows, "Write this many rows instead")
                             ->check(CLI::NonNegativeNumber);
  const auto* serve = mode->add_option("--serve", listen, "Be a worker, listening on HOST:PORT");
  CLI11_PARSE(app, argc, argv);

  if (*file && job.file.empty()) {
    return app.exit(CLI::ValidationError{"FILE", "its name is empty"});
  }
  if (*generate) {
    return weather::generate(rows);
  }
  // The coordinator reports each fault itself, in one line. Its workers stop one after another.
  return weir::run(
      {.shutdown_deadline = std::chrono::seconds{30}, .log_events_per_second = 0},
      [&](weir::context& ctx) {
        if (*serve || !job.workers.empty()) {
          job.network = weir::load_node_options(config);
        }
        if (!*serve) { // A worker that it starts would inherit the variables, and so its ports.
          job.observe = weir::load_observe_options(config, job.observe);
        }
        job.network.listen = *serve ? listen : job.network.listen;
        return (*serve ? weather::work : weather::coordinate)(ctx, job);
      });
}
