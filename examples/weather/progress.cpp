#include "progress.hpp"

#include <fmt/core.h>

#include <unistd.h>

namespace weather {

progress::progress(weir::context& ctx) : ctx_{ctx} {
  ctx.events().subscribe(ctx.self(this));
  if (::isatty(STDERR_FILENO) != 0) {
    ctx.every(std::chrono::milliseconds{100}, [this] { show(status()); }, "draw");
  }
}

void progress::on(const worker_lost& lost) {
  // A crash that arrives through the stream was an actor's, which its own node has restarted.
  restarts_ += lost.cause.code() == weir::errc::crashed ? 1U : 0U;
  show(fmt::format("{}: {}\n", lost.worker, lost.cause.what()));
}

void progress::on(const weir::event& happened) {
  if (const auto* crash = std::get_if<weir::crash>(&happened)) {
    restarts_ += crash->action == weir::directive::restart ? 1U : 0U;
    show(weir::to_string(happened) + '\n');
  }
}

void progress::on(finish /*request*/) {
  ctx_.cancel("draw");
  show(status() + '\n');
}

std::string progress::status() const {
  std::uint64_t total = 0;
  for (const auto& [worker, rows] : rows_) {
    total += rows;
  }
  const double seconds = std::chrono::duration<double>{weir::now() - start_}.count();
  std::string text = fmt::format("{} rows in {:.2f} s, {:.1f} M/s", total, seconds,
                                 static_cast<double>(total) / seconds / 1e6);
  for (const auto& [worker, rows] : rows_) {
    text += fmt::format(" | {} {}%", worker,
                        (100 * rows + total / 2) / std::max<std::uint64_t>(total, 1));
  }
  return text + fmt::format(" | restarts: {}", restarts_);
}

void progress::show(const std::string& text) {
  const bool live = !text.empty() && !text.ends_with('\n');
  // A live line must not wrap, or it could not be erased.
  fmt::print(stderr, "{}{}{}{}", std::exchange(line_shown_, live) ? "\r\033[K" : "",
             live ? "\033[?7l" : "", text, live ? "\033[?7h" : "");
}

} // namespace weather
