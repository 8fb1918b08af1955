#include "weir/supervision/process.hpp"

#include "os_process.hpp"

#include <csignal>
#include <cstdlib>
#include <mutex>

namespace weir {
namespace {

/// Lives exactly as long as the process that it stands for.
class process_keeper {
public:
  using protocol = process_protocol;

  process_keeper(context& ctx, process_options options) : ctx_{ctx}, options_{std::move(options)} {}

  task<> on_start() {
    process_ = co_await detail::os_process::start(options_);
    if (options_.on_ready) {
      co_await options_.on_ready(co_await process_->ready_note());
    }
    ctx_.launch([this]() -> task<> { ctx_.stop(co_await process_->exited()); });
  }

  task<> on_stop() {
    process_->signal(SIGTERM);
    co_await process_->exited();
  }

  [[nodiscard]] int on(process_id /*question*/) const { return process_->id(); }

private:
  context& ctx_;
  process_options options_;
  std::unique_ptr<detail::os_process> process_;
};

} // namespace

template <>
inline constexpr std::string_view detail::type_name<process_keeper> = "process";

child_spec<process_protocol> process_child(process_options options) {
  return detail::actor_child<process_keeper>(std::move(options));
}

bool notify_ready(const std::string& note) {
  if (note.find('\n') != std::string::npos) {
    throw error{errc::invalid_argument, "a ready note must be a single line"};
  }
  static std::once_flag once;
  std::call_once(once, [&] {
    if (const char* number = std::getenv(detail::ready_variable)) {
      const detail::descriptor pipe{std::stoi(number)};
      const std::string line = note + '\n';
      if (TEMP_FAILURE_RETRY(::write(pipe.get(), line.data(), line.size())) < 0) {
        throw error::from_errno("cannot tell the supervisor that this process is ready");
      }
    }
  });
  return std::getenv(detail::ready_variable) != nullptr;
}

std::filesystem::path this_program() {
  return std::filesystem::read_symlink("/proc/self/exe");
}

} // namespace weir
