#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace bench {

/// A running program whose standard input and output lead to this object. Its standard error is
/// this process's own. Destruction kills it if it has not been waited for.
class child_process {
public:
  explicit child_process(std::vector<std::string> command);
  child_process(const child_process&) = delete;
  child_process& operator=(const child_process&) = delete;
  ~child_process();

  /// The next line of its output, which is empty at the end. Throws after a minute of silence.
  [[nodiscard]] std::string read_line() const;

  /// Discards the rest of its output, waits for it, and says whether its exit status was 0.
  [[nodiscard]] bool succeeds();

private:
  bool read(char& next) const;

  pid_t pid_ = 0;
  int socket_ = -1;
};

} // namespace bench
