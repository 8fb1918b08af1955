#include "program.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <utility>

namespace support {
namespace {

void require(bool succeeded, const char* action) {
  if (!succeeded) {
    throw std::system_error{errno, std::generic_category(), action};
  }
}

std::vector<char*> pointers_to(strings& words) {
  std::vector<char*> pointers;
  for (std::string& each : words) {
    pointers.push_back(each.data());
  }
  pointers.push_back(nullptr);
  return pointers;
}

void close_once(int& descriptor) {
  if (descriptor >= 0) {
    ::close(std::exchange(descriptor, -1));
  }
}

} // namespace

scratch_folder::scratch_folder() {
  std::string name = std::filesystem::temp_directory_path() / "weir-test-XXXXXX";
  require(::mkdtemp(name.data()) != nullptr, "mkdtemp");
  path_ = name;
}

std::string scratch_folder::file(const std::string& name, const std::string& contents) const {
  std::ofstream{path_ / name, std::ios::binary} << contents;
  return path_ / name;
}

program::program(strings command, strings environment) {
  for (char** each = environ; *each != nullptr; ++each) {
    environment.emplace_back(*each);
  }
  const auto arguments = pointers_to(command);
  const auto variables = pointers_to(environment);
  std::array<int, 3> theirs{};
  for (std::size_t stream = 0; stream < theirs.size(); ++stream) {
    std::array<int, 2> ends{};
    require(::pipe2(ends.data(), O_CLOEXEC) == 0, "pipe2");
    pipes_[stream] = ends[stream == 0 ? 1 : 0];
    theirs[stream] = ends[stream == 0 ? 0 : 1];
  }
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  id_ = ::fork();
  if (id_ == 0) {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    ::setpgid(0, 0);
    static_cast<void>(std::signal(SIGPIPE, SIG_DFL));
    static_cast<void>(std::signal(SIGINT, SIG_DFL));
    for (std::size_t stream = 0; stream < theirs.size(); ++stream) {
      ::dup2(theirs[stream], static_cast<int>(stream));
    }
    ::execve(arguments[0], arguments.data(), variables.data());
    ::_exit(127);
  }
  require(id_ > 0, "fork");
  for (const int each : theirs) {
    ::close(each);
  }
}

program::~program() {
  if (!reaped_) {
    ::kill(id_, SIGKILL);
    wait();
  }
  close_input();
  if (errors.find("Sanitizer") != std::string::npos) {
    std::fputs(errors.c_str(), stderr);
    std::abort();
  }
}

void program::feed(std::string_view text) const {
  for (ssize_t sent = 0; sent >= 0 && !text.empty();) {
    sent = TEMP_FAILURE_RETRY(::write(pipes_[0], text.data(), text.size()));
    text.remove_prefix(sent < 0 ? 0 : static_cast<std::size_t>(sent));
  }
}

void program::close_input() {
  close_once(pipes_[0]);
}

void program::await(std::string_view text) {
  while (output.find(text) == std::string::npos) {
    if (!read_more()) {
      throw std::runtime_error{"the program ended early: " + errors};
    }
  }
}

std::string program::first_line() {
  await("\n");
  return output.substr(0, output.find('\n'));
}

void program::freeze() const {
  require(::kill(id_, SIGSTOP) == 0 && ::waitpid(id_, nullptr, WUNTRACED) == id_, "SIGSTOP");
}

int program::wait() {
  while (read_more()) {
  }
  int status = 0;
  reaped_ = true;
  require(::waitpid(id_, &status, 0) == id_, "waitpid");
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

bool program::read_more() {
  if (pipes_[1] < 0 && pipes_[2] < 0) {
    return false;
  }
  std::array watched{pollfd{pipes_[1], POLLIN, 0}, pollfd{pipes_[2], POLLIN, 0}};
  if (TEMP_FAILURE_RETRY(::poll(watched.data(), watched.size(), 60'000)) <= 0) {
    throw std::runtime_error{"the program was silent for a minute: " + errors};
  }
  for (std::size_t each = 0; each < watched.size(); ++each) {
    if (watched[each].revents != 0) {
      std::array<char, 4096> buffer{};
      const ssize_t count = ::read(watched[each].fd, buffer.data(), buffer.size());
      if (count > 0) {
        (each == 0 ? output : errors).append(buffer.data(), static_cast<std::size_t>(count));
      } else {
        close_once(pipes_[each + 1]);
      }
    }
  }
  return true;
}

} // namespace support
