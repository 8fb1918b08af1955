#pragma once

#include <sys/types.h>

#include <array>
#include <filesystem>
#include <string>
#include <vector>

namespace support {

using strings = std::vector<std::string>;

/// A folder that goes when this does.
class scratch_folder {
public:
  scratch_folder();
  scratch_folder(const scratch_folder&) = delete;
  scratch_folder& operator=(const scratch_folder&) = delete;
  ~scratch_folder() { std::filesystem::remove_all(path_); }

  [[nodiscard]] const std::filesystem::path& path() const noexcept { return path_; }
  [[nodiscard]] std::string operator/(const std::string& name) const { return path_ / name; }

  /// Writes a file, and gives its path.
  [[nodiscard]] std::string file(const std::string& name, const std::string& contents) const;

private:
  std::filesystem::path path_;
};

/// A running program in a process group of its own, with pipes for its standard streams. Each wait
/// throws after a minute of silence. Destruction kills it, and aborts if a sanitizer complained.
class program {
public:
  /// `environment` has entries such as `NAME=value`, which are added to this process's own.
  explicit program(strings command, strings environment = {});
  program(const program&) = delete;
  program& operator=(const program&) = delete;
  ~program();

  [[nodiscard]] pid_t id() const noexcept { return id_; }

  /// Returns once all but a pipe's worth has been read, or the program has gone.
  void feed(std::string_view text) const;
  void close_input();

  /// Waits until its output has `text`.
  void await(std::string_view text);

  /// The first line of its output.
  std::string first_line();

  /// Stops it with SIGSTOP, and waits for that to take effect.
  void freeze() const;

  /// Waits for it and for every process that shares its output. Gives the status as a shell would.
  int wait();

  std::string output;
  std::string errors;

private:
  /// False once both its output and its errors have ended.
  bool read_more();

  pid_t id_;
  bool reaped_ = false;
  std::array<int, 3> pipes_{};
};

} // namespace support
