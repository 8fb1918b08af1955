#pragma once

#include "weir/supervision/child_spec.hpp"

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace weir {

struct process_options {
  /// Looked up on this process's `PATH` if it has no slash. No shell is involved.
  std::filesystem::path program;
  std::vector<std::string> arguments{};

  /// Added to this process's environment.
  std::map<std::string, std::string> environment{};

  /// If set, the child has started only once it calls `notify_ready`, or writes a line to the
  /// descriptor named by `WEIR_READY_FD`. This is then called with that line (4096 bytes at most),
  /// after every start, inside the actor that stands for the process.
  callback<std::string> on_ready{};
};

/// Asks a process child for the id of its current process.
struct process_id {};

using process_protocol = protocol<int(process_id)>;

/// An operating-system process as a child. Exit status 0 is a normal end; any other end is a
/// failure. Stopping it sends SIGTERM, then SIGKILL at the stop deadline, to its process group.
/// The kernel kills it if this process dies. It shares standard output and error, but not input.
child_spec<process_protocol> process_child(process_options options);

/// In a process child: tells the supervisor that this process is ready, with one line of text such
/// as an address. Does nothing, and returns false, in a process that no supervisor waits for.
bool notify_ready(const std::string& note = {});

/// The path of the running program, for starting more of it.
std::filesystem::path this_program();

} // namespace weir
