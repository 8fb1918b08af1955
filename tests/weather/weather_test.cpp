#include "support/catch.hpp"
#include "support/program.hpp"

#include <csignal>
#include <fstream>

namespace {

using Catch::Matchers::ContainsSubstring;
using support::program;
using support::strings;

constexpr std::size_t mib = std::size_t{1024} * 1024;

struct outcome {
  int status;
  std::string output;
  std::string errors;
};

outcome run(strings arguments, const std::string& input = "") {
  arguments.insert(arguments.begin(), WEIR_WEATHER);
  program weather{arguments};
  weather.feed(input);
  weather.close_input();
  const int status = weather.wait();
  return {status, weather.output, weather.errors};
}

outcome run_on(const std::string& rows, strings options = {"--nodes=1"}) {
  const support::scratch_folder folder;
  options.push_back(folder.file("rows.txt", rows));
  return run(options);
}

std::string result_of(const outcome& ended) {
  INFO(ended.errors);
  CHECK(ended.status == 0);
  return ended.output;
}

void check_refused(const outcome& ended, const std::string& reason) {
  CHECK(ended.status == 1);
  CHECK(ended.output.empty());
  CHECK_THAT(ended.errors, ContainsSubstring(reason));
}

/// Several blocks' worth: 300,000 rows.
const std::string& many_rows() {
  static const std::string rows = result_of(run({"--generate", "300000"}));
  return rows;
}

/// A sanitizer may start a child of its own, which is not counted.
std::size_t workers_of(pid_t parent) {
  std::size_t found = 0;
  for (const auto& thread :
       std::filesystem::directory_iterator{"/proc/" + std::to_string(parent) + "/task"}) {
    std::ifstream children{thread.path() / "children"};
    for (pid_t child = 0; children >> child;) {
      const std::string file = "/proc/" + std::to_string(child) + "/exe";
      found += std::filesystem::equivalent(file, WEIR_WEATHER) ? 1U : 0U;
    }
  }
  return found;
}

TEST_CASE("weather prints each station's figures, sorted, with halves rounded up and no -0.0") {
  const outcome ended = run_on("b;1.2\nb;1.3\nÅs;5.0\na;-1.2\na;-1.3\nZ;-0.1\nZ;0.0\n"
                               "c;-0.0\nd;-0.04\ne;0.05\ne;-0.05\nf;99.95\n");
  CHECK(result_of(ended)
        == "Z=-0.1/0.0/0.0\na=-1.3/-1.2/-1.2\nb=1.2/1.3/1.3\nc=0.0/0.0/0.0\nd=0.0/0.0/0.0\n"
           "e=0.0/0.0/0.1\nf=100.0/100.0/100.0\nÅs=5.0/5.0/5.0\n");
  CHECK_THAT(ended.errors, ContainsSubstring("12 rows") && ContainsSubstring("restarts: 0\n"));
  CHECK_THAT(ended.errors, !ContainsSubstring("\033"));
}

TEST_CASE("weather's result does not depend on the nodes, on faults, or on how rows come in") {
  const std::string expected = result_of(run_on(many_rows()));
  CHECK(std::ranges::count(expected, '\n') == 400);
  CHECK(result_of(run_on(many_rows(), {})) == expected);
  CHECK(result_of(run_on(many_rows(), {"--nodes=5"})) == expected);
  CHECK(result_of(run({"-"}, many_rows())) == expected);
  for (const char* nodes : {"--nodes=1", "--nodes=3"}) {
    const outcome ended = run_on(many_rows(), {nodes, "--chaos"});
    CHECK(result_of(ended) == expected);
    CHECK_THAT(ended.errors, ContainsSubstring("300000 rows") && ContainsSubstring("restarts: ")
                                 && !ContainsSubstring("restarts: 0"));
  }
}

TEST_CASE("weather reads rows as people and spreadsheets write them") {
  const std::string rows = GENERATE(
      "\xef\xbb\xbfOslo;1.5\nSt Ives;-2.0\nOslo;3.0\n", "Oslo;1.5\r\nSt Ives;-2.0\r\nOslo;3.0\r\n",
      "Oslo;1.5\nSt Ives;-2.0\nOslo;3.0", "\n\nOslo;1.5\n;\n  \nSt Ives;-2.0\nOslo;3.0\n\n",
      "station;temperature\nOslo;1.5\nSt Ives;-2.0\nOslo;3.0\n",
      " Oslo ; 1.5 \nSt Ives;\t-2.0\nOslo  ;3.0\n", "Oslo,1.5\nSt Ives,-2.0\nOslo,3.0\n",
      "Oslo\t1.5\nSt Ives\t-2.0\nOslo\t3.0\n", "Oslo;1,5\nSt Ives;-2,0\nOslo;3,0\n",
      "id;temperature_2m\nOslo;15e-1\nSt Ives;\u22122.0\nOslo;0.03E+02\n",
      "Oslo;1.500\nSt Ives;-2\nOslo;+3.0000001\n",
      "\xef\xbb\xbf\"City\",\"Temp (°C)\"\r\n\"Oslo\",\"1.5\"\r\n\"St Ives\",-2\r\nOslo,3,");
  CAPTURE(rows);
  CHECK(result_of(run_on(rows)) == "Oslo=1.5/2.3/3.0\nSt Ives=-2.0/-2.0/-2.0\n");
}

TEST_CASE("a row that weather cannot read stops it, with the line and no result") {
  const std::string row = GENERATE("Oslo", "Oslo;", ";1.0", "Oslo;warm", "Oslo;1.0;2.0",
                                   "Oslo;1.2.3", "Oslo;nan", "Oslo;1e", "Oslo;1e6", "Oslo;1e-21",
                                   "Oslo,1.0", "\"Oslo;1.0", "station;temperature");
  CAPTURE(row);
  check_refused(run_on("Bergen;1.0\n\n" + row + "\nBergen;2.0\n"), "line 3: ");
}

TEST_CASE("a bad first row is not taken for a header") {
  const std::string value = GENERATE("warm", "#VALUE!", "no reading", "12 °C");
  check_refused(run_on("Oslo;" + value + "\nBergen;2.0\n"),
                "line 1: \"" + value + "\" is not a temperature");
}

TEST_CASE("weather names the first bad row, however deep and whichever worker finds it") {
  std::string rows = many_rows() + "Oslo;first\n";
  while (rows.size() < many_rows().size() + 4 * mib) {
    rows += "Oslo;later\n";
  }
  check_refused(run_on(rows, {"--nodes=4"}), "line 300001: \"first\"");
  check_refused(run_on(rows, {"--chaos"}), "line 300001: \"first\"");
  check_refused(run_on("Oslo;first\n" + std::string(2 * mib, 'x')), "line 1: \"first\"");
}

TEST_CASE("weather reads a line of 1 MiB, and stops at a longer one") {
  const std::string name(mib - 4, 'x');
  CHECK((result_of(run_on(name + ";1.0\n")) == name + "=1.0/1.0/1.0\n"));
  check_refused(run_on("Oslo;1.0\nx" + name + ";1.0\n"), "line 2: longer than the limit");
}

TEST_CASE("a missing file gets one clear line from weather") {
  const support::scratch_folder folder;
  const outcome ended = run({folder / "absent.txt"});
  check_refused(ended, "absent.txt: No such file or directory\n");
  CHECK(std::ranges::count(ended.errors, '\n') == 1);
}

TEST_CASE("a file with no readings gives weather no stations") {
  CHECK(result_of(run_on(GENERATE("", "\n\n", "station;temperature\n"))).empty());
}

// `wait` returns only once the workers, which share the coordinator's output, have gone too.
TEST_CASE("Ctrl-C or SIGKILL of weather leaves no process, whether rows are coming or not") {
  const int signal = GENERATE(SIGINT, SIGKILL);
  const bool silent = GENERATE(true, false);
  program weather{{WEIR_WEATHER, "-"}};
  weather.feed(silent ? std::string(mib, '\n') : many_rows());
  REQUIRE(workers_of(weather.id()) == 2);
  ::kill(signal == SIGINT ? -weather.id() : weather.id(), signal);
  weather.feed(silent ? "" : many_rows());
  CHECK(weather.wait() == 128 + signal);
  CHECK(weather.output.empty());
}

} // namespace
