#pragma once

#include "weir/actors/detail/descriptor.hpp"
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

  task<exit_reason> exited() const;

  /// The line that the process writes when it is ready. Never finishes if it writes none.
  task<std::string> ready_note() const;

private:
  void kill_and_reap() const noexcept;

  std::string program_;
  pid_t id_ = -1;
  descriptor exit_watch_;
  descriptor ready_pipe_;
};

} // namespace weir::detail
