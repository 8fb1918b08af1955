#include "network/loopback.hpp"
#include "shortage.hpp"

#include "weir/streams.hpp"
#include "weir/streams/io.hpp"
#include "weir/supervision.hpp"

#include <future>

namespace shortage {
namespace {

using support::strings;

TEST_CASE("a file is neither read nor written without a descriptor") {
  weir::system actors{{.workers = 2}};
  const support::scratch_folder folder;
  const std::string path = folder / "notes";
  check_fails_clearly_until_it_fits(
      [&] { actors.run(weir::values(std::string{"one\ntwo\n"}) | weir::to_file(path)); });
  strings read;
  check_fails_clearly_until_it_fits(
      [&] { read = actors.run(weir::lines(path) | weir::to_vector()); });
  CHECK(read == strings{"one", "two"});
}

TEST_CASE("a full disk fails a file's stream, and one that runs later succeeds", "[.disk]") {
  weir::system actors{{.workers = 2}};
  const std::string path = small_disk() / "notes";
  const auto write = [&] {
    return actors.run(weir::values(std::string(100'000, 'x')) | weir::to_file(path));
  };
  {
    const full_disk full;
    CHECK_THROWS_WITH(write(), "cannot write " + path + ": " + full_disk::cause);
  }
  CHECK(write() == 100'000);
  CHECK(std::filesystem::file_size(path) == 100'000);
}

TEST_CASE("TCP neither listens nor connects without descriptors") {
  weir::system actors{{.workers = 2}};
  const std::string name = GENERATE("127.0.0.1", "localhost");
  CAPTURE(name);
  std::optional<weir::tcp_listener> listener;
  check_fails_clearly_until_it_fits([&] { listener = actors.run(weir::tcp_listen({name})); });
  check_fails_clearly_until_it_fits(
      [&] { actors.run(weir::tcp_connect({name, listener->address().port})); });
}

TEST_CASE("a connection waits for a listener that is out of descriptors") {
  const captured_log log;
  weir::system actors{{.workers = 2}};
  const auto listener = actors.run(weir::tcp_listen());
  const network_test::loopback_socket client;
  std::optional<few_descriptors> none{std::in_place};
  client.connect(to_string(listener.address()));
  auto accepted = std::async(std::launch::async,
                             [&] { return actors.run(listener.connections() | weir::first()); });
  log.await("are waiting: Too many open files");
  check_nothing_spins();
  none.reset();
  CHECK(accepted.get());
}

weir::process_options shell_script(std::string script) {
  return {.program = "/bin/sh",
          .arguments = {"-c", std::move(script)},
          .on_ready = [](const std::string& /*note*/) {}};
}

TEST_CASE("a process child does not start without descriptors") {
  weir::system actors{{.workers = 2, .log_events_per_second = 0}};
  const weir::supervisor tree{actors.root(), weir::dynamic};
  tree.start().get();
  check_fails_clearly_until_it_fits([&] {
    const auto child = weir::process_child({.program = "/bin/sleep", .arguments = {"600"}});
    actors.run(tree.add({}, child));
  });
  CHECK(actors.run(tree.children()).size() == 1);
}

TEST_CASE("a process child has its time to stop, though there are no descriptors") {
  weir::system actors{{.workers = 2}};
  const support::scratch_folder folder;
  const weir::supervisor tree{actors.root(), weir::one_for_one};
  tree.child({.stop_deadline = 1min},
             weir::process_child(shell_script("trap 'sleep 0.2; : >" + folder / "stopped"
                                              + "; exit' TERM; echo >&3; "
                                                "while :; do sleep 0.1; done")));
  tree.start().get();
  {
    const few_descriptors none;
    tree.stop().get();
  }
  CHECK(std::filesystem::exists(folder / "stopped"));
}

} // namespace
} // namespace shortage
