#include "support.hpp"

#include <csignal>
#include <fstream>

namespace observing {
namespace {

using support::strings;

struct outcome {
  int status;
  std::string output;
  std::string errors;
};

outcome tool(strings arguments) {
  arguments.insert(arguments.begin(), WEIR_TOOL);
  support::program run{std::move(arguments)};
  const int status = run.wait();
  return {status, run.output, run.errors};
}

/// The first output of the command that has `text`.
std::string output_with(const strings& arguments, const std::string& text) {
  std::string output;
  eventually([&] { return (output = tool(arguments).output).find(text) != std::string::npos; });
  return output;
}

void check_fails(const strings& arguments, int status, const std::string& why) {
  const outcome failed = tool(arguments);
  CHECK(failed.status == status);
  CHECK_THAT(failed.errors, Catch::Matchers::StartsWith("weir: ") && ContainsSubstring(why));
  CHECK(std::ranges::count(failed.errors, '\n') == 1);
}

struct shop_node {
  explicit shop_node(const std::string& peer = "", strings environment = {})
      : process{{WEIR_OBSERVED_NODE, peer}, std::move(environment)} {}

  support::program process;
  std::string address = process.first_line().substr(0, process.first_line().find(' '));
};

TEST_CASE("the tool asks and tells in JSON, and shows what that did") {
  const shop_node shop;
  const std::string& at = shop.address;
  CHECK(tool({"tell", at, "shelf", R"({"count": 4})", "-t", "Delivery"}).output.empty());
  CHECK(tool({"ask", at, "shelf", R"({"count": -4})", "-t", "shop.Delivery"}).output
        == "{\"count\":0}\n");
  check_fails({"ask", at, "shelf", R"({"text": "Ym9vbQ=="})", "-t", "Crash"}, 1, "boom");

  CHECK_THAT(output_with({"tree", at, "--json"}, R"("restarts":"1")"),
             ContainsSubstring(R"("last_error":"boom")"));
  CHECK_THAT(output_with({"tree", at}, "\n    <script>"), !ContainsSubstring("\x1b"));
  CHECK(tool({"tell", at, "odd", R"({"length": "600s"})", "-t", "Hang"}).status == 0);
  CHECK_THAT(output_with({"status", at}, "holding a thread in shop::Hang"),
             ContainsSubstring("odd, shelf") && ContainsSubstring("shop/shelf crashed"));
  CHECK_THAT(tool({"status", at, "--json"}).output, ContainsSubstring(R"("healthy":true)"));
  CHECK_THAT(tool({"top", at, "-n", "1"}).output, ContainsSubstring("MESSAGES/S"));
  CHECK(std::ranges::count(tool({"top", at, "-n", "2", "--json"}).output, '\n') == 2);
}

TEST_CASE("the tool joins a stream across nodes, and marks the slow stage on the far one") {
  const shop_node far;
  const shop_node near{far.address};
  CHECK(tool({"ask", far.address, "shelf", R"({"stage": "pack"})", "-t", "Slow"}).status == 0);
  std::string text;
  eventually([&] {
    text = tool({"streams", near.address}).output;
    // The first stream is the near node's; the far one has a stream of its own too.
    text = text.substr(0, text.find("\n\n"));
    const std::size_t mark = text.find("bottleneck");
    const std::string line = text.substr(0, mark).substr(text.rfind('\n', mark) + 1);
    return mark != std::string::npos && line.find("  pack ") != std::string::npos
           && line.find(far.address) != std::string::npos;
  });
  CHECK_THAT(text, ContainsSubstring(near.address) && ContainsSubstring("price"));
  CHECK_THAT(tool({"members", near.address}).output, ContainsSubstring(far.address));
}

TEST_CASE("tap prints JSON lines, and its source waits for a reader that has stopped") {
  const shop_node shop{"", {"WEIR_NODE_FAILURE_TIMEOUT=4s"}};
  const std::string& at = shop.address;
  const auto made = [&] {
    return std::stoi(tool({"ask", at, "shelf", "-t", "Made"}).output.substr(9));
  };
  const std::string two = "{\"count\":1}\n{\"count\":2}\n";
  CHECK(tool({"tap", at, "numbers", "-n", "2"}).output == two);
  CHECK(made() == 2);
  CHECK(tool({"tap", at, "first", "--argument", R"({"count": 2})"}).output == two);
  CHECK(tool({"tap", at, "failing"}).output == two);

  support::program stalled{{WEIR_TOOL, "tap", at, "numbers"}};
  eventually([&] { return made() > 1000; });
  std::this_thread::sleep_for(5s); // Past the node's failure_timeout.
  CHECK(made() < 10'000);          // A pipe holds 64 KiB.
  stalled.await("{\"count\":20000}");
}

TEST_CASE("each failure of the tool is one line and a status") {
  shop_node shop;
  const std::string at = shop.address;
  check_fails({}, 2, "give a command");
  check_fails({"frobnicate"}, 2, "frobnicate");
  check_fails({"tree"}, 2, "NODE");
  check_fails({"tree", "nowhere"}, 1, "write HOST:PORT");
  check_fails({"tree", "127.0.0.1:99999"}, 1, "write HOST:PORT");
  check_fails({"ask", at, "nobody"}, 1, "no actor named \"nobody\"");
  check_fails({"ask", at, "shelf"}, 1, "choose one with --type");
  check_fails({"ask", at, "shelf", "{", "-t", "Delivery"}, 1, "not a shop.Delivery");
  check_fails({"ask", at, "shelf", R"({"cont": 1})", "-t", "Delivery"}, 1, "cont");
  check_fails({"ask", at, "shelf", "--traceparent", "x"}, 1, "traceparent");
  check_fails({"tap", at, "nothing"}, 1, "no stream named");
  check_fails({"tap", at, "pack"}, 1, "only a source");
  check_fails({"tap", at, "failing"}, 1, "the third\\x0ais bad");
  check_fails({"status", at, "--key", "k"}, 1, "TLS needs all");
  shop.process.freeze();
  check_fails({"status", at, "--timeout", "0.2"}, 1, "no answer within 200ms");
}

TEST_CASE("inspection is behind the node's TLS") {
  const support::scratch_folder certs;
  REQUIRE(tool({"certs", "--out", certs / "", "shop=127.0.0.1", "admin"}).status == 0);
  const shop_node shop{"",
                       {"WEIR_NODE_TLS_AUTHORITY=" + certs / "authority.crt",
                        "WEIR_NODE_TLS_CERTIFICATE=" + certs / "shop.crt",
                        "WEIR_NODE_TLS_KEY=" + certs / "shop.key"}};
  check_fails({"status", shop.address}, 1, "cannot reach " + shop.address + " without TLS");
  CHECK_THAT(tool({"status", shop.address, "--authority", certs / "authority.crt", "--certificate",
                   certs / "admin.crt", "--key", certs / "admin.key"})
                 .output,
             ContainsSubstring(shop.address));
}

TEST_CASE("a log line has the node, the actor and the trace, as text or as JSON") {
  const std::string trace = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";
  const bool as_json = GENERATE(false, true);
  shop_node shop{"", {as_json ? "WEIR_OBSERVE_LOG_FORMAT=json" : "WEIR_OBSERVE_LOG_FORMAT=text"}};
  REQUIRE(tool({"ask", shop.address, "shelf", R"({"note": "a \"b\"\n"})", "-t", "Delivery",
                "--traceparent", trace})
              .status
          == 0);
  ::kill(shop.process.id(), SIGTERM);
  shop.process.wait();
  CHECK_THAT(shop.process.errors,
             ContainsSubstring(as_json ? R"("level":"info","node":")" + shop.address
                                             + R"(","actor":"shop/shelf","traceparent":")" + trace
                                             + R"(","text":"delivered: a \"b\"\\x0a"})"
                                       : "Z info [" + shop.address + "] [shop/shelf] [" + trace
                                             + "] delivered: a \"b\"\\x0a\n"));
}

TEST_CASE("new names its service, and overwrites nothing") {
  const support::scratch_folder folder;
  CHECK(tool({"new", folder / "till"}).status == 0);
  std::ostringstream build;
  build << std::ifstream{folder / "till/CMakeLists.txt"}.rdbuf();
  CHECK_THAT(build.str(), ContainsSubstring("project(till ") && !ContainsSubstring("@"));
  check_fails({"new", folder / "till"}, 1, "exists already");
  check_fails({"new", folder / "a b"}, 1, "cannot name a service");
}

#ifdef WEIR_FRESH_SERVICE
TEST_CASE("the service that new writes does what its README says") {
  support::program service{{"/bin/sh", "-c", R"(exec "$0" 2>&1)", WEIR_FRESH_SERVICE}};
  const std::string line = service.first_line();
  const std::string at = line.substr(line.rfind(' ') + 1);
  CHECK(tool({"ask", at, "greeter", R"({"name": "Ada"})"}).output
        == "{\"text\":\"Hello, Ada!\",\"number\":1}\n");
  CHECK(tool({"tap", at, "ticks", "--limit", "1"}).output == "{\"number\":0}\n");
  CHECK_THAT(output_with({"tree", at}, "greeter"), ContainsSubstring("\nfresh "));
}
#endif

} // namespace
} // namespace observing
