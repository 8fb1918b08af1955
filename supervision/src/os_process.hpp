#pragma once

#include "weir/actors/detail/watched.hpp"
#include "weir/supervision/process.hpp"

#include <sys/types.h>

namespace weir::detail {

inline constexpr const char* ready_variable = "WEIR_READY_FD";

/// A running process, in a process group of its own. Destroying it kills the group.
class os_process {
public:
  /// Fails with `errc::io` if the program cannot be run.
  static future<std::unique_ptr<os_process>> start(const process_options& options);

  explicit os_process(const process_options& options);
  os_process(const os_process&) = delete;
  os_process& operator=(const os_process&) = delete;
  ~os_process();

  [[nodiscard]] pid_t id() const noexcept { return id_; }
  void signal(int number) const noexcept;

  task<exit_reason> exited();

  /// The line that the process writes when it is ready. Throws if it ends without writing one.
  task<std::string> ready_note();

private:
  void watch(const descriptor& exec_errors, descriptor ready);
  void kill_and_reap() const noexcept;
  bool read_note();
  task<> wait_for_note();

  std::string program_;
  pid_t id_ = -1;
  std::optional<watched> exit_watch_;
  std::optional<watched> ready_pipe_; // Closed once the process has closed its end.
  std::string note_;
};

} // namespace weir::detail
