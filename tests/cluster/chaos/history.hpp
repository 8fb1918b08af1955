#pragma once

#include <chrono>
#include <cstdint>
#include <fstream>
#include <string>
#include <vector>

namespace chaos {

/// One line of the history, which all the processes append to.
struct entry {
  enum kind_type : char {
    acted = 'a',    ///< An entity started, or began to stop.
    handled = 'h',  ///< It took message `number` of `sender`.
    asked = 'q',    ///< `process` sent message `number` to the entity.
    answered = 'y', ///< That ask ended with a reply.
    failed = 'n',   ///< It ended with an error.
    killed = 'k',   ///< `process` got SIGKILL.
    asked_to_leave = 't',
    calm = 'c', ///< Faults have stopped, and have had time to pass.
    ended = 'e',
  };

  kind_type kind;
  std::string process;
  std::string entity = "-";
  std::uint64_t token = 0;
  std::string sender = "-";
  std::uint64_t number = 0;

  /// Every namespace of a machine has the same steady clock.
  std::chrono::nanoseconds time = std::chrono::steady_clock::now().time_since_epoch();
};

/// Appends with one system call, so that a process which is killed leaves only whole lines.
inline void append(const std::string& file, const entry& next) {
  std::ofstream{file, std::ios::app}
      << next.time.count() << ' ' << static_cast<char>(next.kind) << ' ' << next.process << ' '
      << next.entity << ' ' << next.token << ' ' << next.sender << ' ' << next.number << '\n';
}

/// In the order of their times.
std::vector<entry> read_history(const std::string& file);

struct verdict {
  std::vector<std::string> violations;
  std::uint64_t asks = 0;
  std::uint64_t answers = 0;

  /// From the signal to a member until the last of its entities took a message elsewhere.
  double failover_seconds_max = 0;
  double handover_seconds_max = 0;
};

verdict judge(const std::vector<entry>& history);

} // namespace chaos
