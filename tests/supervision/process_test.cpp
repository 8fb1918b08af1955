#include "stage.hpp"

#include "weir/actors/detail/descriptor.hpp"

#include <poll.h>
#include <sys/syscall.h>

#include <csignal>

namespace weir::test {
namespace {

/// Only there to end a test that would hang.
constexpr auto long_enough = 60s;

/// Tells when a process has ended, even one that is not a child of this process.
class process_watch {
public:
  explicit process_watch(int id) : handle_{static_cast<int>(::syscall(SYS_pidfd_open, id, 0))} {
    REQUIRE(handle_);
  }
  ~process_watch() { kill(); }

  void kill() const { ::syscall(SYS_pidfd_send_signal, handle_.get(), SIGKILL, nullptr, 0); }

  [[nodiscard]] bool ends_within(std::chrono::milliseconds limit) const {
    pollfd watched{handle_.get(), POLLIN, 0};
    return TEMP_FAILURE_RETRY(::poll(&watched, 1, static_cast<int>(limit.count()))) == 1;
  }

private:
  detail::descriptor handle_;
};

struct process_stage {
  /// Reports its ready notes to `notes`.
  ref<process_protocol> declare(child_options options, process_options process) {
    options.name = "child";
    process.on_ready = [to = notes.ref()](std::string line) { to.tell(std::move(line)); };
    return tree.child(std::move(options), process_child(std::move(process)));
  }

  std::string next_note() { return notes.next(long_enough); }
  exit_reason last_exit() const { return tree.children().get().at(0).last_exit; }

  system actors{{.workers = 2, .log_events_per_second = 0}};
  probe<std::string> notes{actors};
  supervisor tree{actors.root(), one_for_one, {.name = "top"}};
};

/// A shell script, which may call `ready LINE`.
process_options shell(const std::string& script) {
  return {.program = "sh",
          .arguments = {"-c", R"(ready() { echo "$1" >&$WEIR_READY_FD; }; )" + script, "sh"}};
}

TEST_CASE("a process child gets its arguments and environment untouched, and no input") {
  process_stage w;
  auto process =
      shell(R"sh(ready "$#|$1|$2|$GREETING|${PATH:+inherited}|$(cat)"; exec sleep 600)sh");
  process.arguments.insert(process.arguments.end(), {"two words", "$HOME;*"});
  process.environment["GREETING"] = "a=b c";
  w.declare({}, std::move(process));
  w.tree.start().get();
  CHECK(w.next_note() == "2|two words|$HOME;*|a=b c|inherited|");
}

TEST_CASE("a process child killed from outside is reported and started again") {
  process_stage w;
  const auto child = w.declare({}, shell("ready $$; exec sleep 600"));
  w.tree.start().get();
  const int first = std::stoi(w.next_note());
  CHECK(child.ask(process_id{}, long_enough).get() == first);

  process_watch{first}.kill();
  const int second = std::stoi(w.next_note());
  CHECK(second != first);
  CHECK(child.ask(process_id{}, long_enough).get() == second);
  CHECK_THAT(w.last_exit().cause().what(), ContainsSubstring("killed by signal 9"));
}

TEST_CASE("only exit status 0 is a normal end, however soon after the process is ready") {
  process_stage w;
  const int status = GENERATE(0, 3);
  const auto child =
      w.declare({.restart = temporary}, shell("ready; exit " + std::to_string(status)));
  w.tree.start().get();
  const exit_reason reason = child.stopped().get();
  CHECK(reason.normal() == (status == 0));
  CHECK_THAT(reason.cause().what(), ContainsSubstring(status == 0 ? "normally" : "with status 3"));
}

TEST_CASE("a process that is not waited for has started once it runs") {
  process_stage w;
  const auto child = w.tree.child({}, process_child({.program = "sleep", .arguments = {"600"}}));
  w.tree.start().get();
  const process_watch process{child.ask(process_id{}, long_enough).get()};
  CHECK_FALSE(process.ends_within(0s));
  w.tree.stop().get();
  CHECK(process.ends_within(0s));
}

TEST_CASE("stopping a process child sends SIGTERM, and SIGKILL only at the deadline") {
  process_stage w;
  const bool obeys = GENERATE(true, false);
  w.declare({.stop_deadline = obeys ? duration{long_enough} : 50ms},
            shell(std::string{obeys ? "" : "trap '' TERM; "} + "ready $$; exec sleep 600"));
  w.tree.start().get();
  const process_watch process{std::stoi(w.next_note())};

  w.tree.stop_child("child").get();
  CHECK(process.ends_within(0s));
  CHECK(w.last_exit().cause().code() == (obeys ? errc::stopped : errc::timeout));
}

TEST_CASE("stopping a process child ends the processes that it started") {
  process_stage w;
  w.declare({}, shell("sleep 600 & ready $!; wait"));
  w.tree.start().get();
  const process_watch grandchild{std::stoi(w.next_note())};
  w.tree.stop().get();
  CHECK(grandchild.ends_within(long_enough));
}

TEST_CASE("a process that cannot run or never gets ready fails the start, with the reason") {
  process_stage w;
  std::string reason;
  SECTION("missing") {
    w.declare({}, {.program = "/no/such/program"});
    reason = "cannot run /no/such/program: No such file or directory";
  }
  SECTION("ends first") {
    w.declare({}, shell("exit 4"));
    reason = "sh ended before it was ready";
  }
  SECTION("silent") {
    w.declare({.start_deadline = 50ms}, shell(GENERATE("exec sleep 600", "exec sleep 600 3>&-")));
    reason = "it did not start within 50ms";
  }
  SECTION("endless line") {
    w.declare({}, shell("exec cat /dev/zero >&$WEIR_READY_FD"));
    reason = "is over 4096 bytes";
  }
  CHECK_THROWS_WITH(w.tree.start().get(),
                    ContainsSubstring("top/child failed to start") && ContainsSubstring(reason));
}

TEST_CASE("notify_ready takes one line, and does nothing without a supervisor") {
  CHECK(thrown_by([] { notify_ready("two\nlines"); }) == errc::invalid_argument);
  CHECK_NOTHROW(notify_ready("unheard"));
}

// Hidden: the next test runs it in a process of its own.
TEST_CASE("the parent that is to be killed", "[.parent]") {
  process_stage w;
  w.declare({}, shell("trap '' TERM HUP; ready $$; exec sleep 600"));
  w.tree.start().get();
  notify_ready(w.next_note());
  w.actors.serve();
}

TEST_CASE("a process child never outlives its parent, even one killed with SIGKILL") {
  process_stage w;
  const auto parent =
      w.declare({.restart = temporary},
                {.program = this_program(), .arguments = {"[.parent]", "--out", "/dev/null"}});
  w.tree.start().get();
  const process_watch child{std::stoi(w.next_note())};
  REQUIRE_FALSE(child.ends_within(0s));

  process_watch{parent.ask(process_id{}, long_enough).get()}.kill();
  CHECK(child.ends_within(long_enough));
}

} // namespace
} // namespace weir::test
