#include "weir/messaging/app.hpp"

#include "app_core.hpp"

#include <fmt/format.h>

namespace weir::messaging {
namespace {

task<> outcome_of(std::shared_ptr<detail::app_core> core) {
  if (!core->director) {
    throw error{errc::invalid_argument, "the channels have not been started"};
  }
  co_await core->director.stopped();
  for (const auto& [name, each] : core->channels) {
    if (each.halted()) {
      each.last_failure()->raise();
    }
  }
  if (core->missed_deadline) {
    throw error{errc::timeout, "the channels did not drain within "
                                   + weir::to_string(core->options.drain_deadline)};
  }
}

channel_status status_of(const detail::channel& of, const std::list<detail::part>& parts) {
  const auto failure = of.last_failure();
  channel_status status{.name = of.name,
                        .connector = of.connector_name,
                        .state = of.halted() ? channel_state::failed : channel_state::finished,
                        .last_failure = failure ? failure->what() : "",
                        .retried = of.retried,
                        .skipped = of.skipped,
                        .dead_lettered = of.dead_lettered,
                        .restarts = of.restarts};
  for (const detail::part& each : parts) {
    if (each.in == &of || each.out == &of) {
      status.state = std::max(status.state, each.state->load());
    }
    if (each.in == &of) {
      status.waiting += each.from->waiting();
      status.received += each.from->received();
    }
  }
  return status;
}

} // namespace

std::string_view to_string(channel_state state) noexcept {
  constexpr std::array names{"finished", "running", "starting", "restarting", "failed"};
  return names[static_cast<std::size_t>(state)];
}

namespace detail {

channel& app_core::declare(const std::string& name, const payload_type& type) {
  channel& known = channels.try_emplace(name, name, type).first->second;
  if (&known.type == &type) {
    return known;
  }
  problems.push_back(fmt::format("channel \"{}\" carries {}, but is also used for {}", name,
                                 known.type.name, type.name));
  return mistyped.emplace_back(name, type);
}

void app_core::refuse_the_rest() noexcept {
  const error stopped{errc::stopped, "the channels have stopped"};
  for (part& each : parts) {
    if (each.from) {
      each.from->abandon(stopped);
    }
    if (each.kept_by) {
      each.kept_by->close();
    }
    *each.state = channel_state::finished;
  }
}

} // namespace detail

app::app(context& owner, app_options options)
    : core_{std::make_shared<detail::app_core>(owner, std::move(options))} {
}

void app::start() const {
  if (core_->started) {
    throw error{errc::invalid_argument, "the channels have been started already"};
  }
  core_->started = true;
  detail::wire(*core_, detail::configure(*core_));
  if (!core_->problems.empty()) {
    core_->refuse_the_rest();
    throw error{errc::bad_input, fmt::format("{}", fmt::join(core_->problems, "\n"))};
  }
  core_->director = detail::start_director(core_);
}

task<> app::finished() const {
  return outcome_of(core_);
}

task<> app::run() const {
  start();
  return finished();
}

task<> app::stop() const {
  if (core_->director) {
    core_->director.drain();
  }
  return finished();
}

std::vector<channel_status> app::status() const {
  std::vector<channel_status> all;
  for (const auto& [name, each] : core_->channels) {
    all.push_back(status_of(each, core_->parts));
  }
  return all;
}

context& app::owner() const noexcept {
  return core_->owner;
}

detail::channel& app::channel(const std::string& name, const detail::payload_type& type) const {
  if (core_->started) {
    throw error{errc::invalid_argument,
                fmt::format("channel \"{}\" must be declared before the start", name)};
  }
  return core_->declare(name, type);
}

detail::part_spec app::reader(detail::channel& in, detail::channel* out, bool answers) {
  using kind = detail::keeper::reader_kind;
  detail::part_spec part{.in = &in, .out = out, .from = in.type.make_queue()};
  in.to_readers.queues.push_back(part.from);
  if (answers) {
    part.kept_by = std::make_shared<detail::keeper>(
        in, *part.from, out != nullptr ? kind::processor : kind::consumer);
  }
  return part;
}

void app::check(const std::string& in, handler_options options, bool awaits, bool manual) const {
  const auto refuse = [&](bool wrong, std::string_view why) {
    if (wrong) {
      core_->problems.push_back(fmt::format("a handler of channel \"{}\" {}", in, why));
    }
  };
  refuse(options.concurrency == 0, "has a concurrency of 0");
  refuse(options.concurrency > 1 && !awaits, "must be a coroutine to run concurrently");
  refuse(manual && options.ack != acknowledge::after,
         "takes its message by value, so it acknowledges by hand and cannot set ack");
}

void app::add(detail::part_spec part) const {
  core_->parts.emplace_back(std::move(part));
}

void app::add_emitter(detail::part_spec part, emitter_options options) const {
  if (options.capacity == 0) {
    throw error{errc::invalid_argument, "an emitter's capacity must be at least 1"};
  }
  part.from->capacity = options.capacity;
  part.out->emitters.push_back(part.from);
  add(std::move(part));
}

} // namespace weir::messaging
