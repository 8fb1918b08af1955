#pragma once

#include "weir/actors/detail/watched.hpp"

#include <filesystem>

namespace weir::detail {

/// A file that is used on the blocking pool. It may be a pipe or a terminal, which can keep its
/// user waiting for ever, so long waits go to the I/O thread.
class open_file {
public:
  open_file(std::filesystem::path path, direction way) : path_{std::move(path)}, way_{way} {}

  // These block, and are for the pool.

  /// Does nothing if it is open. Returns false for a named pipe that has no reader yet.
  bool open(int flags);

  /// Whether a call would make progress now or, if `patient`, within a moment.
  [[nodiscard]] bool is_ready(bool patient) const;

  void close(bool sync);

  /// The long wait, for an actor.
  future<> ready();

  [[nodiscard]] int get() const noexcept { return file_.get(); }

  /// For the present `errno`.
  [[nodiscard]] error failure() const;

private:
  std::filesystem::path path_;
  direction way_;
  descriptor file_;
  std::optional<watched> poller_;
};

} // namespace weir::detail
