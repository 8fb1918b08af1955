#include "os_process.hpp"

#include "weir/actors/detail/io_thread.hpp"
#include "weir/actors/when.hpp"

#include <asio/io_context.hpp>
#include <asio/post.hpp>
#include <fmt/core.h>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <cstring>

namespace weir::detail {
namespace {

constexpr std::size_t max_note_bytes = 4096;

/// The first after standard error. A POSIX shell can name only 0 to 9.
constexpr int ready_descriptor = 3;

struct pipe_ends {
  pipe_ends() {
    int ends[2];
    if (::pipe2(ends, O_CLOEXEC) != 0) {
      throw error::from_errno("cannot make a pipe");
    }
    reader = descriptor{ends[0]};
    writer = descriptor{ends[1]};
  }

  descriptor reader;
  descriptor writer;
};

std::vector<char*> c_array(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(), [](std::string& each) { return each.data(); });
  return pointers;
}

std::vector<std::string> environment_with(std::map<std::string, std::string> variables) {
  for (char** inherited = environ; *inherited != nullptr; ++inherited) {
    const std::string_view entry{*inherited};
    const std::string_view name = entry.substr(0, entry.find('='));
    if (name != ready_variable && name.size() < entry.size()) {
      variables.emplace(name, entry.substr(name.size() + 1));
    }
  }
  std::vector<std::string> entries;
  entries.reserve(variables.size());
  for (const auto& [name, value] : variables) {
    entries.push_back(fmt::format("{}={}", name, value));
  }
  return entries;
}

// Between fork and exec only async-signal-safe calls are allowed. posix_spawn would do, but it
// cannot ask for the signal on the parent's death.
[[noreturn]] void become(char** arguments, char** environment, pid_t parent, int ready,
                         int errors) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() == parent) {
    ::setpgid(0, 0); // Ctrl-C reaches the parent alone, which then stops its children in order.
    ::signal(SIGPIPE, SIG_DFL);
    ::signal(SIGTERM, SIG_DFL);
    sigset_t none;
    ::sigemptyset(&none);
    ::sigprocmask(SIG_SETMASK, &none, nullptr);
    ::close(STDIN_FILENO); // Its place is then free, however many descriptors are open.
    ::open("/dev/null", O_RDONLY);
    ::close_range(ready_descriptor, ~0U, CLOSE_RANGE_CLOEXEC);
    if (ready >= 0) {
      if (errors == ready_descriptor) {
        errors = ::fcntl(errors, F_DUPFD_CLOEXEC, ready_descriptor + 1);
      }
      ::dup2(ready, ready_descriptor);
      ::fcntl(ready_descriptor, F_SETFD, 0);
    }
    ::execvpe(arguments[0], arguments, environment);
    const int failure = errno;
    [[maybe_unused]] const auto written = ::write(errors, &failure, sizeof failure);
  }
  ::_exit(127);
}

} // namespace

// The kernel sends the death signal when the thread that forked ends, so that must be the one
// thread that lasts as long as the process.
future<std::unique_ptr<os_process>> os_process::start(const process_options& options) {
  auto [started, outcome] = make_promise<std::unique_ptr<os_process>>();
  asio::post(io_thread(), [options, done = std::move(started)]() mutable {
    fulfil(done, [&] { return std::make_unique<os_process>(options); });
  });
  return std::move(outcome);
}

os_process::os_process(const process_options& options) : program_{options.program.string()} {
  pipe_ends exec_errors;
  std::optional<pipe_ends> ready;
  auto variables = options.environment;
  if (options.on_ready) {
    ::fcntl(ready.emplace().reader.get(), F_SETFL, O_NONBLOCK);
    variables[ready_variable] = std::to_string(ready_descriptor);
  }
  std::vector<std::string> arguments{program_};
  arguments.insert(arguments.end(), options.arguments.begin(), options.arguments.end());
  std::vector<std::string> environment = environment_with(std::move(variables));
  auto argument_array = c_array(arguments);
  auto environment_array = c_array(environment);

  const pid_t parent = ::getpid();
  id_ = ::fork();
  if (id_ == 0) {
    become(argument_array.data(), environment_array.data(), parent,
           ready ? ready->writer.get() : -1, exec_errors.writer.get());
  }
  if (id_ < 0) {
    throw error::from_errno("cannot run " + program_);
  }
  exec_errors.writer = {};
  try {
    watch(exec_errors.reader, ready ? std::move(ready->reader) : descriptor{});
  } catch (...) {
    kill_and_reap();
    throw;
  }
}

// All that is needed later is opened here, so that a shortage of descriptors cannot end a child.
void os_process::watch(const descriptor& exec_errors, descriptor ready) {
  if (int failure = 0;
      TEMP_FAILURE_RETRY(::read(exec_errors.get(), &failure, sizeof failure)) > 0) {
    errno = failure;
    throw error::from_errno("cannot run " + program_);
  }
  descriptor process{static_cast<int>(::syscall(SYS_pidfd_open, id_, 0))};
  if (!process) {
    throw error::from_errno("cannot run " + program_);
  }
  exit_watch_.emplace(std::move(process));
  if (ready) {
    ready_pipe_.emplace(std::move(ready));
  }
}

os_process::~os_process() {
  kill_and_reap();
}

void os_process::signal(int number) const noexcept {
  ::kill(-id_, number);
}

// Waiting here is what keeps a successor from meeting this process's ports and locks.
void os_process::kill_and_reap() const noexcept {
  signal(SIGKILL);
  ::kill(id_, SIGKILL); // In case it has left its group.
  TEMP_FAILURE_RETRY(::waitpid(id_, nullptr, 0));
}

task<exit_reason> os_process::exited() {
  co_await exit_watch_->ready(direction::in);
  siginfo_t end{};
  // It stays a zombie until the destructor, so that its id cannot pass to another process.
  if (::waitid(P_PID, static_cast<id_t>(id_), &end, WEXITED | WNOWAIT) != 0) {
    co_return error::from_errno("cannot learn how " + program_ + " ended");
  }
  if (end.si_code != CLD_EXITED) {
    co_return error{errc::crashed, fmt::format("process {} was killed by signal {} ({})", id_,
                                               end.si_status, ::strsignal(end.si_status))};
  }
  if (end.si_status != 0) {
    co_return error{errc::crashed,
                    fmt::format("process {} exited with status {}", id_, end.si_status)};
  }
  co_return exit_reason{};
}

task<std::string> os_process::ready_note() {
  const auto first = co_await when_any(wait_for_note(), exited());
  // The news of its end may overtake a line that it wrote just before.
  if (!read_note()) {
    throw error{errc::crashed, fmt::format("{} ended before it was ready: {}", program_,
                                           std::get<exit_reason>(first).cause().what())};
  }
  co_return note_.substr(0, note_.find('\n'));
}

task<> os_process::wait_for_note() {
  while (!read_note()) {
    if (!ready_pipe_) {
      co_await sleep(forever);
    }
    co_await ready_pipe_->ready(direction::in);
  }
}

// Takes what is in the pipe. Returns true once the line is whole.
bool os_process::read_note() {
  while (note_.find('\n') > max_note_bytes) {
    if (note_.size() > max_note_bytes) {
      throw error{errc::limit_exceeded,
                  fmt::format("the ready line of {} is over {} bytes", program_, max_note_bytes)};
    }
    std::array<char, 256> piece{};
    const ssize_t length = ready_pipe_ ? ::read(ready_pipe_->get(), piece.data(), piece.size()) : 0;
    if (length == 0) {
      ready_pipe_.reset();
    }
    if (length <= 0) {
      return false;
    }
    note_.append(piece.data(), static_cast<std::size_t>(length));
  }
  return true;
}

} // namespace weir::detail
