#include "event_log.hpp"

#include "weir/actors/detail/log.hpp"

#include <fmt/core.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

namespace weir {
namespace {

std::string_view outcome(directive action) {
  switch (action) {
  case directive::resume:
    return "resumed";
  case directive::restart:
    return "restarting";
  case directive::escalate:
    return "escalated";
  default:
    return "stopped";
  }
}

std::string_view why_refused(errc reason) {
  switch (reason) {
  case errc::unreachable:
    return "its node cannot be reached";
  case errc::limit_exceeded:
    return "it is over a limit of size";
  case errc::bad_input:
    return "it could not be parsed";
  case errc::mailbox_full:
    return "its mailbox is full";
  case errc::wrong_type:
    return "it is not in the actor's protocol";
  default:
    return "it has stopped";
  }
}

std::string describe(const dead_letter& lost) {
  return "dead letter: " + detail::explain(lost);
}

std::string describe(const crash& failure) {
  return fmt::format("{} crashed{}{}: {}; {}", failure.path,
                     failure.message_type.empty() ? "" : " handling ", failure.message_type,
                     failure.cause.what(), outcome(failure.action));
}

std::string describe(const restart& revived) {
  return fmt::format("{} is up again after restart {}", revived.path, revived.count);
}

// Names and exception texts are users' text, and must not forge a line or drive a terminal.
std::string one_line(std::string_view text) {
  std::string line;
  for (const char character : text) {
    if (const auto byte = static_cast<unsigned char>(character); byte < 0x20 || byte == 0x7f) {
      line += fmt::format("\\x{:02x}", byte);
    } else {
      line += character;
    }
  }
  return line;
}

std::shared_ptr<spdlog::logger> logger() {
  static const auto standard_error = std::make_shared<spdlog::logger>(
      "weir", std::make_shared<spdlog::sinks::stderr_color_sink_mt>());
  auto registered = spdlog::get("weir");
  return registered ? registered : standard_error;
}

} // namespace

std::string to_string(const event& happened) {
  return one_line(std::visit([](const auto& each) { return describe(each); }, happened));
}

namespace detail {

std::string explain(const dead_letter& lost) {
  if (lost.reason == errc::timeout) {
    return fmt::format("the reply to {} came after {} stopped waiting", lost.message_type,
                       lost.recipient);
  }
  return fmt::format("{} did not take {}: {}", lost.recipient, lost.message_type,
                     why_refused(lost.reason));
}

void log_info(std::string_view line) {
  logger()->log(spdlog::level::info, std::string_view{one_line(line)});
}

void event_log::write(const event& happened, time_point now) {
  std::unique_lock lock{mutex_};
  const bool new_second = now >= second_ends_;
  if (new_second) {
    second_ends_ = now + std::chrono::seconds{1};
    written_ = {};
  } else if (written_[happened.index()] == per_second_) {
    ++held_back_;
    return;
  }
  ++written_[happened.index()];
  lock.unlock();
  if (new_second) {
    flush();
  }
  logger()->log(std::holds_alternative<restart>(happened) ? spdlog::level::info
                                                          : spdlog::level::warn,
                std::string_view{to_string(happened)});
}

void event_log::flush() {
  std::unique_lock lock{mutex_};
  if (const auto count = std::exchange(held_back_, 0); count > 0) {
    lock.unlock();
    warn(fmt::format("{} more events were not logged: the limit is {} of a kind a second", count,
                     per_second_));
  }
}

void event_log::warn(const std::string& line) {
  logger()->log(spdlog::level::warn, std::string_view{one_line(line)});
}

} // namespace detail
} // namespace weir
