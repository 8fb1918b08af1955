#pragma once

#include "support/catch.hpp"
#include "support/program.hpp"

#include <weir/actors.hpp>
#include <weir/streams/io.hpp>
#include <weir/testkit/world.hpp>

#include <random>

namespace io_test {

namespace fs = std::filesystem;
using namespace std::literals;
using Catch::Matchers::ContainsSubstring;
using strings = std::vector<std::string>;
using bytes_source = weir::source<std::string>;

inline constexpr std::size_t kib = 1024;
inline constexpr std::size_t mib = 1024 * kib;
inline constexpr weir::system_options quiet{.workers = 2, .log_events_per_second = 0};

using ::support::scratch_folder;

fs::path make_fifo(const fs::path& path);
std::string contents_of(const fs::path& file);

/// All that a stream gave, and how it ended.
template <class T>
struct outcome {
  [[nodiscard]] std::string message() const { return failure ? failure->what() : ""; }
  [[nodiscard]] bool failed_with(weir::errc code) const {
    return failure && failure->code() == code;
  }

  std::vector<T> elements;
  std::optional<weir::error> failure;
};

outcome<std::string> run_out(weir::system& system, const bytes_source& source);

/// The error of a task that must fail.
template <class T>
weir::error failure_of(weir::system& system, weir::task<T> work) {
  const auto failure = weir::detail::guarded([&] { system.run(std::move(work)); });
  REQUIRE(failure);
  return *failure;
}

bytes_source pieces(strings all);

/// Fails with "upstream broke" in the very pull that gives the last piece.
bytes_source pieces_then_failure(strings all);

/// `size` bytes that depend on their position, counting in `made` those that have been asked for.
bytes_source pattern(std::size_t size, std::atomic<std::size_t>* made = nullptr);

weir::task<std::string> joined(const bytes_source& source);

/// Cuts at random places, with some empty pieces.
strings cut(std::string_view text, std::mt19937& dice);

} // namespace io_test
