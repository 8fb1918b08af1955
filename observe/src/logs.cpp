#include "weir/observe/logs.hpp"

#include "log_format.hpp"

#include "weir/actors/context.hpp"
#include "weir/actors/trace.hpp"
#include "weir/observe/detail/text.hpp"
#include <weir/v1/inspection.pb.h>

#include <google/protobuf/util/time_util.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

namespace weir {
namespace {

constexpr std::size_t max_line_bytes = 16384;

std::shared_ptr<spdlog::logger> logger() {
  static std::mutex mutex;
  const std::scoped_lock lock{mutex};
  auto registered = spdlog::get("weir");
  return registered ? registered : spdlog::stderr_logger_mt("weir");
}

/// Runs on the thread that logs, which is how it knows the actor.
class line_formatter final : public spdlog::formatter {
public:
  line_formatter(std::string node, bool as_json) : node_{std::move(node)}, as_json_{as_json} {}

  void format(const spdlog::details::log_msg& message, spdlog::memory_buf_t& into) override {
    const std::string line =
        as_json_ ? detail::to_json(line_of(message), false) + '\n' : as_text(line_of(message));
    into.append(line);
  }

  [[nodiscard]] std::unique_ptr<formatter> clone() const override {
    return std::make_unique<line_formatter>(node_, as_json_);
  }

private:
  [[nodiscard]] v1::LogLine line_of(const spdlog::details::log_msg& message) const {
    using google::protobuf::util::TimeUtil;
    v1::LogLine line;
    line.set_time(TimeUtil::ToString(TimeUtil::MillisecondsToTimestamp(
        message.time.time_since_epoch() / std::chrono::milliseconds{1})));
    line.set_level(fmt::to_string(spdlog::level::to_string_view(message.level)));
    line.set_node(node_);
    if (detail::running_actor != nullptr) {
      line.set_actor(detail::printable_name(detail::endpoint_of(*detail::running_actor).path()));
    }
    if (const auto trace = current_trace()) {
      line.set_traceparent(trace->traceparent());
    }
    line.set_text(
        detail::printable({message.payload.data(), message.payload.size()}, max_line_bytes));
    return line;
  }

  static std::string as_text(const v1::LogLine& line) {
    std::string text = line.time() + ' ' + line.level();
    for (const std::string& field : {line.node(), line.actor(), line.traceparent()}) {
      text += field.empty() ? "" : " [" + field + ']';
    }
    return text + ' ' + line.text() + '\n';
  }

  std::string node_;
  bool as_json_;
};

void write(spdlog::level::level_enum level, std::string_view text) {
  logger()->log(level, std::string_view{detail::printable(text, max_line_bytes)});
}

} // namespace

void detail::format_logs(const std::string& node, bool as_json) {
  logger()->set_formatter(std::make_unique<line_formatter>(printable(node), as_json));
}

void logs::info(std::string_view text) {
  write(spdlog::level::info, text);
}

void logs::warning(std::string_view text) {
  write(spdlog::level::warn, text);
}

void logs::error(std::string_view text) {
  write(spdlog::level::err, text);
}

} // namespace weir
