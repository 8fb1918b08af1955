#include "shortage.hpp"

#include "weir/actors/detail/descriptor.hpp"

#include <spdlog/sinks/ringbuffer_sink.h>
#include <spdlog/spdlog.h>

#include <fcntl.h>

#include <fstream>
#include <thread>

namespace shortage {
namespace {

namespace fs = std::filesystem;

fs::path mount_point() {
  const char* path = std::getenv("WEIR_SMALL_DISK");
  if (path == nullptr || fs::space(path).capacity > std::uintmax_t{16} << 20U) {
    throw std::runtime_error{"run this test through tests/shortage/with_small_disk"};
  }
  return path;
}

} // namespace

few_descriptors::few_descriptors(std::size_t spare) {
  // The limit is on a descriptor's number, and each new one gets the lowest that is free.
  std::vector<weir::detail::descriptor> lowest(spare);
  rlim_t limit = STDERR_FILENO + 1;
  for (weir::detail::descriptor& each : lowest) {
    each = weir::detail::descriptor{::open("/dev/null", O_RDONLY | O_CLOEXEC)};
    limit = std::max(limit, static_cast<rlim_t>(each.get()) + 1);
  }
  REQUIRE(::getrlimit(RLIMIT_NOFILE, &before_) == 0);
  const rlimit lowered{limit, before_.rlim_max};
  REQUIRE(::setrlimit(RLIMIT_NOFILE, &lowered) == 0);
}

few_descriptors::~few_descriptors() {
  ::setrlimit(RLIMIT_NOFILE, &before_);
}

fs::path small_disk() {
  const fs::path folder = mount_point() / "data";
  fs::remove_all(folder);
  fs::create_directory(folder);
  return folder;
}

full_disk::full_disk() {
  std::ofstream{mount_point() / "ballast"} << std::string(fs::space(mount_point()).capacity, 'x');
  REQUIRE(fs::space(mount_point()).available == 0);
}

full_disk::~full_disk() {
  fs::remove(mount_point() / "ballast");
}

captured_log::captured_log() {
  const auto sink = std::make_shared<spdlog::sinks::ringbuffer_sink_mt>(1000);
  spdlog::register_logger(std::make_shared<spdlog::logger>("weir", sink));
  lines_ = [sink] { return sink->last_formatted(); };
}

captured_log::~captured_log() {
  spdlog::drop("weir");
}

void captured_log::await(const std::string& text) const {
  INFO("the log should say: " << text);
  REQUIRE_NOTHROW(await_that([&] {
    return std::ranges::any_of(
        lines_(), [&](const std::string& each) { return each.find(text) != std::string::npos; });
  }));
}

void await_that(const std::function<bool()>& holds) {
  for (const auto give_up = std::chrono::steady_clock::now() + 1min; !holds();
       std::this_thread::sleep_for(5ms)) {
    if (std::chrono::steady_clock::now() > give_up) {
      throw std::runtime_error{"what was awaited did not happen"};
    }
  }
}

void check_nothing_spins() {
  const std::clock_t before = std::clock();
  const auto began = std::chrono::steady_clock::now();
  std::this_thread::sleep_for(300ms);
  const double busy_seconds = static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC;
  CHECK(busy_seconds < (std::chrono::steady_clock::now() - began) / 1.0s / 2);
}

void check_fails_clearly_until_it_fits(const std::function<void()>& use) {
  for (std::size_t spare = 0;; ++spare) {
    CAPTURE(spare);
    REQUIRE(spare < 100);
    const auto failure = [&] {
      const few_descriptors few{spare};
      return weir::detail::guarded(use);
    }();
    if (!failure) {
      CHECK(spare > 0);
      return;
    }
    CHECK_THAT(failure->what(), ContainsSubstring(few_descriptors::cause));
  }
}

} // namespace shortage
