#pragma once

#include "support/catch.hpp"
#include "support/program.hpp"

#include "weir/actors.hpp"

#include <sys/resource.h>

namespace shortage {

using namespace std::chrono_literals;
using Catch::Matchers::ContainsSubstring;

/// While it lives, this process can open only `spare` more descriptors.
class few_descriptors {
public:
  static constexpr const char* cause = "Too many open files";

  explicit few_descriptors(std::size_t spare = 0);
  few_descriptors(const few_descriptors&) = delete;
  few_descriptors& operator=(const few_descriptors&) = delete;
  ~few_descriptors();

private:
  rlimit before_{};
};

/// An empty folder on the file system that `with_small_disk` makes.
std::filesystem::path small_disk();

/// While it lives, that file system has no room.
class full_disk {
public:
  static constexpr const char* cause = "No space left on device";

  full_disk();
  full_disk(const full_disk&) = delete;
  full_disk& operator=(const full_disk&) = delete;
  ~full_disk();
};

/// Weir's log, while it lives.
class captured_log {
public:
  captured_log();
  captured_log(const captured_log&) = delete;
  captured_log& operator=(const captured_log&) = delete;
  ~captured_log();

  void await(const std::string& text) const;

private:
  std::function<std::vector<std::string>()> lines_;
};

/// Returns once `holds()` does, and throws if a minute passes first.
void await_that(const std::function<bool()>& holds);

/// Checks that this process is mostly asleep. A busy machine cannot fail that.
void check_nothing_spins();

/// Calls `use` with no descriptor to spare, then with one, and so on until it succeeds. Each
/// failure must name its cause.
void check_fails_clearly_until_it_fits(const std::function<void()>& use);

} // namespace shortage
