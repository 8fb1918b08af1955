#include "certs.hpp"
#include "messages.hpp"
#include "scaffold.hpp"
#include "views.hpp"

#include "weir/observe/detail/text.hpp"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

namespace {

using namespace weir::tool;

/// What the commands that reach a node have in common.
struct target {
  [[nodiscard]] connection connect() const {
    weir::node_options options = weir::load_node_options(config);
    const auto prefer = [](auto& path, const auto& given) { path = given.empty() ? path : given; };
    prefer(options.tls.authority, tls.authority);
    prefer(options.tls.certificate, tls.certificate);
    prefer(options.tls.key, tls.key);
    return {address, options,
            std::chrono::round<weir::duration>(std::chrono::duration<double>{timeout_seconds})};
  }

  std::string address;
  std::string config;
  weir::tls_options tls;
  double timeout_seconds = 5;
  bool as_json = false;
};

/// Everything that the command line can say.
struct request {
  target node;
  message_request message;
  tap_request tap;
  certs_request certs;
  std::uint64_t times = UINT64_MAX;
  std::filesystem::path folder;
};

CLI::App* add_node_command(CLI::App& app, target& node, const char* name, const char* purpose) {
  CLI::App* command = app.add_subcommand(name, purpose);
  command->add_option("NODE", node.address, "The node's HOST:PORT")->required();
  command->add_flag("--json", node.as_json, "Print JSON, as ask and tap always do");
  command->add_option("--timeout", node.timeout_seconds, "Seconds to wait for each answer")
      ->check(CLI::Range(0.001, 86400.0).description(""))
      ->capture_default_str();
  const auto add_file = [command](const char* flag, auto& path, const char* help) {
    command->add_option(flag, path, help)->type_name("FILE")->group("TLS");
  };
  add_file("--authority", node.tls.authority, "The authority that signed the node's certificate");
  add_file("--certificate", node.tls.certificate, "A certificate that it signed for you");
  add_file("--key", node.tls.key, "That certificate's key");
  add_file("--config", node.config, "Node settings with those three; WEIR_NODE_TLS_* work too");
  return command;
}

void add_views(CLI::App& app, request& asked) {
  target& node = asked.node;
  const auto add = [&](const char* name, const char* purpose, auto show) {
    return add_node_command(app, node, name, purpose)->callback([&node, show] {
      show(node.connect(), node.as_json);
    });
  };
  add("status", "Show a node's health, load, dead letters and stuck handlers", show_status);
  add("tree", "Show its supervision trees, with restarts and last errors", show_tree);
  add("top", "Show its busiest actors and deepest mailboxes, each second",
      [&asked](const connection& to, bool as_json) { show_top(to, as_json, asked.times); })
      ->add_option("-n,--times", asked.times, "Stop after so many")
      ->check(CLI::PositiveNumber.description(""));
  add("streams", "Show each stream's stages across nodes, and which is the slow one", show_streams);
  add("members", "Show the cluster's members and shards, and the node's peers", show_members);
}

void add_messages(CLI::App& app, request& asked) {
  const auto add = [&](const char* name, const char* purpose, auto send) {
    CLI::App* command = add_node_command(app, asked.node, name, purpose);
    command->add_option("ACTOR", asked.message.actor, "The name that it is exposed as")->required();
    command->add_option("JSON", asked.message.json, "The message, or - for standard input")
        ->capture_default_str();
    command->add_option("-t,--type", asked.message.type,
                        "The message's type, if the actor takes more than one");
    command->add_option("--traceparent", asked.message.traceparent, "A W3C trace context for it");
    command->footer(fmt::format(R"(Example: weir {} 127.0.0.1:7400 shelf '{{"count": 4}}')", name));
    command->callback([&asked, send] { send(asked.node.connect(), asked.message); });
  };
  add("ask", "Send an actor a message, and print its reply as JSON", ask);
  add("tell", "Put a message in an actor's mailbox", tell);

  CLI::App* command = add_node_command(
      app, asked.node, "tap", "Print an offered source as JSON lines, at the reader's pace");
  command->add_option("STREAM", asked.tap.stream, "The name that it is offered as")->required();
  command->add_option("--argument", asked.tap.argument, "The source's argument, as JSON");
  command->add_option("-n,--limit", asked.tap.limit, "Ask for only so many elements")
      ->check(CLI::PositiveNumber.description(""));
  command->callback([&asked] { tap(asked.node.connect(), asked.tap); });
}

void print_paths(const std::vector<std::filesystem::path>& files) {
  for (const auto& file : files) {
    fmt::print("{}\n", file.string());
  }
}

void add_makers(CLI::App& app, request& asked) {
  auto* certs = app.add_subcommand("certs", "Make an authority, and a certificate for each node");
  certs
      ->add_option("NODE", asked.certs.nodes,
                   "NAME, or NAME=HOST,HOST with each name and address that others will dial")
      ->required();
  certs
      ->add_option("--out", asked.certs.folder,
                   "The folder; an authority that is there already is used")
      ->capture_default_str();
  certs->add_option("--days", asked.certs.days, "How long the nodes' certificates last")
      ->check(CLI::Range(1, 3650))
      ->capture_default_str();
  certs->callback([&asked] { print_paths(make_certs(asked.certs)); });

  app.add_subcommand("new", "Write a small service to start from")
      ->callback([&asked] { print_paths(make_service(asked.folder)); })
      ->add_option("FOLDER", asked.folder, "A new or empty folder, which names the service")
      ->required();
}

int fail(int status, const std::string& why) {
  fmt::print(stderr, "weir: {}\n", weir::detail::printable(why, 2000));
  return status;
}

} // namespace

int main(int argc, char** argv) {
  request asked;
  CLI::App app{"Looks into running Weir nodes, and talks to them.", "weir"};
  app.require_subcommand(0, 1);
  app.footer(
      "weir COMMAND --help says more. The status is 1 after a failure, and 2 after bad usage.");
  add_views(app, asked);
  add_messages(app, asked);
  add_makers(app, asked);
  try {
    app.parse(argc, argv);
    return app.get_subcommands().empty() ? fail(2, "give a command; see weir --help") : 0;
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& usage) {
    return fail(2, usage.what() + std::string{"; see weir --help"});
  } catch (const std::exception& failure) {
    return fail(1, failure.what());
  }
}
