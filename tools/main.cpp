#include "certs.hpp"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

int main(int argc, char** argv) {
  CLI::App app{"Tools for Weir nodes.", "weir"};
  app.require_subcommand(1);

  weir::tool::certs_request request;
  auto* certs = app.add_subcommand("certs", "Make an authority, and a certificate for each node");
  certs
      ->add_option("NODE", request.nodes,
                   "NAME, or NAME=HOST,HOST with each name and address that others will dial")
      ->required();
  certs
      ->add_option("--out", request.folder,
                   "The folder; an authority that is there already is used")
      ->capture_default_str();
  certs->add_option("--days", request.days, "How long the nodes' certificates last")
      ->check(CLI::Range(1, 3650))
      ->capture_default_str();
  certs->callback([&] {
    for (const auto& file : weir::tool::make_certs(request)) {
      fmt::print("{}\n", file.string());
    }
  });

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& usage) {
    return app.exit(usage);
  } catch (const std::exception& failure) {
    fmt::print(stderr, "weir: {}\n", failure.what());
    return 1;
  }
}
