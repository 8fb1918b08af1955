#include "support/catch.hpp"
#include "support/program.hpp"

#include "weir/connectors/file.hpp"
#include "weir/connectors/node.hpp"
#include "weir/messaging.hpp"
#include "weir/testkit/network.hpp"

#include <fstream>

namespace {

using namespace std::chrono_literals;
namespace messaging = weir::messaging;

TEST_CASE("a channel to another node outlasts any number of that node's crashes") {
  const auto downtime = GENERATE(1s, 5s); // Within `resume_grace`, and beyond it.
  const support::scratch_folder folder;
  const auto app_on = [&](const weir::test::host& host, const std::string& more) {
    const std::string settings = "[channels.notes]\nconnector = 'node'\nname = 'notes'\n" + more;
    return messaging::app{host.ctx,
                          {.config = folder.file(host.name + ".toml", settings),
                           .connectors = {messaging::node_connector(host.node)}}};
  };
  std::vector<std::string> sent;
  std::vector<std::string> heard;
  weir::test::world world;
  weir::test::network net{world};
  const messaging::app writer = app_on(net.start("writer"), "peer = 'reader:7400'\n");
  const auto out = writer.emitter<std::string>("notes");
  writer.start();

  for (int run = 0; run < 6; ++run) {
    const weir::test::host host = net.start("reader");
    const messaging::app reader = app_on(host, "");
    reader.consume("notes", [&](const std::string& note) { heard.push_back(note); });
    reader.start();
    world.advance(10s);
    world.run(out.send(sent.emplace_back(std::to_string(run))));
    net.crash(host);
    world.advance(downtime);
  }
  CHECK(heard == sent);
  CHECK(writer.status()[0].alive());
}

TEST_CASE("a file's position is saved, however soon its reader is done") {
  weir::test::explore(300, [](weir::test::world& world) {
    const support::scratch_folder folder;
    const std::string settings = "[channels.notes]\nconnector = 'file'\npath = '"
                                 + folder.file("notes", "one\ntwo\n") + "'\nposition = '"
                                 + folder / "position" + "'\n";
    const messaging::app app{
        world.root(),
        {.config = folder.file("app.toml", settings), .connectors = {messaging::file_connector()}}};
    app.consume("notes", [](const std::string& /*note*/) {});
    world.run(app.run());
    int lines = 0;
    std::ifstream{folder / "position"} >> lines;
    REQUIRE(lines == 2);
  });
}

} // namespace
