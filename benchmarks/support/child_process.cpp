#include "support/child_process.hpp"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <stdexcept>
#include <system_error>
#include <utility>

namespace bench {

child_process::child_process(std::vector<std::string> command) {
  // A socket rather than pipes: it goes both ways, and its reads can time out.
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::system_error{errno, std::generic_category(), "socketpair"};
  const auto [ours, theirs] = ends;
  const timeval patience{.tv_sec = 60, .tv_usec = 0};
  setsockopt(ours, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);

  std::vector<char*> argv;
  argv.reserve(command.size() + 1);
  for (auto& word : command)
    argv.push_back(word.data());
  argv.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, theirs, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, theirs, STDOUT_FILENO);
  const int error = posix_spawn(&pid_, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(theirs);
  if (error != 0) {
    close(ours);
    throw std::system_error{error, std::generic_category(), "cannot start " + command[0]};
  }
  socket_ = ours;
}

child_process::~child_process() {
  if (pid_ != 0) {
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }
  close(socket_);
}

std::string child_process::read_line() const {
  std::string line;
  for (char next = 0; read(next) && next != '\n';)
    line += next;
  return line;
}

bool child_process::succeeds() {
  for (char ignored = 0; read(ignored);) {
  }
  int status = -1;
  waitpid(std::exchange(pid_, 0), &status, 0);
  return status == 0;
}

bool child_process::read(char& next) const {
  const auto count = TEMP_FAILURE_RETRY(::read(socket_, &next, 1));
  if (count < 0)
    throw std::runtime_error{"no answer within a minute"};
  return count == 1;
}

} // namespace bench
