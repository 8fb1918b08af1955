#include "app_core.hpp"

#include <fmt/format.h>

namespace weir::messaging::detail {
namespace {

/// A channel's settings that are checked once they have been read.
struct written {
  std::string format;
  std::string on_failure;
  std::string dead_letter;
};

class configurer {
public:
  explicit configurer(app_core& app) : app_{app}, file_{app.options.config} {}

  std::map<std::string, wiring_choices> run() {
    declare_dead_letters();
    setting_map all;
    for (auto& [name, each] : app_.channels) {
      choose_connector(each);
      for (const auto& [key, field] : fields_of(each)) {
        all.emplace(fmt::format("{}.{}", name, key), field);
      }
    }
    // In one call, so that the variables of channel "a" are told from those of "a-b".
    for (std::string& line : file_.read(all, "channels", "WEIR_CHANNELS_")) {
      if (!is_of_unknown_connector(line)) {
        note(std::move(line));
      }
    }
    for (auto& [name, each] : app_.channels) {
      choose_format(each, written_[name].format);
      choose_policy(each, written_[name]);
    }
    check_tables();
    return choices_;
  }

private:
  void note(std::string line) {
    if (std::ranges::find(app_.problems, line) == app_.problems.end()) {
      app_.problems.push_back(std::move(line));
    }
  }

  void note(const channel& about, std::string_view problem) {
    note(fmt::format("channel \"{}\": {}", about.name, problem));
  }

  /// One setting, ahead of the rest. Its problems are reported with theirs.
  void peek(const std::string& name, const std::string& key, std::string& value) const {
    static_cast<void>(file_.read({{name + '.' + key, &value}}, "channels", "WEIR_CHANNELS_"));
  }

  /// Only the configuration need name such a channel, and it may have dead letters of its own.
  void declare_dead_letters() {
    for (std::size_t known = 0;
         std::exchange(known, app_.channels.size()) != app_.channels.size();) {
      for (auto& [name, each] : app_.channels) {
        std::string target;
        peek(name, "dead_letter", target);
        if (!target.empty() && each.dead_letters == nullptr) {
          each.dead_letters = &app_.declare(target, payload_type_of<std::string>);
        }
      }
    }
  }

  [[nodiscard]] const connector* find_connector(const std::string& name) const {
    const auto found = std::ranges::find(app_.options.connectors, name, &connector::name);
    return found == app_.options.connectors.end() ? nullptr : &*found;
  }

  [[nodiscard]] std::string no_such_connector(const std::string& name) const {
    std::string known = "memory";
    for (const connector& each : app_.options.connectors) {
      known += ", " + each.name;
    }
    return fmt::format("there is no connector \"{}\"; this program has {}", name, known);
  }

  void read_shared(binding& into, const std::string& name) {
    std::string variables = "WEIR_CONNECTORS_" + name + '_';
    std::ranges::transform(variables, variables.begin(), [](unsigned char each) {
      return std::isalnum(each) != 0 ? std::toupper(each) : '_';
    });
    for (std::string& line : file_.read(into.settings(), "connectors." + name, variables)) {
      note(std::move(line));
    }
  }

  void choose_connector(channel& of) {
    peek(of.name, "connector", of.connector_name);
    if (const connector* chosen = find_connector(of.connector_name)) {
      of.bound = chosen->bind();
      of.encoding = of.bound->default_format();
      read_shared(*of.bound, chosen->name);
    } else if (of.connector_name != "memory") {
      choices_[of.name].connector_known = false;
      note(of, no_such_connector(of.connector_name));
    }
  }

  /// No one can say which settings such a channel should have.
  [[nodiscard]] bool is_of_unknown_connector(const std::string& line) const {
    return std::ranges::any_of(choices_, [&](const auto& each) {
      return !each.second.connector_known
             && line.find("no setting channels." + each.first + '.') != std::string::npos;
    });
  }

  setting_map fields_of(channel& of) {
    written& text = written_[of.name];
    setting_map fields{
        {"connector", &of.connector_name},   {"format", &text.format},
        {"capacity", &of.capacity},          {"broadcast", &choices_[of.name].broadcast},
        {"merge", &choices_[of.name].merge}, {"attempts", &of.attempts},
        {"backoff", &of.delays.first},       {"max_backoff", &of.delays.longest},
        {"on_failure", &text.on_failure},    {"dead_letter", &text.dead_letter}};
    if (of.bound) {
      fields.merge(of.bound->settings());
    }
    return fields;
  }

  void choose_format(channel& of, const std::string& text) {
    if (text == "binary" || text == "json") {
      of.encoding = text == "json" ? format::json : format::binary;
    } else if (!text.empty()) {
      note(of, fmt::format(R"(format must be "binary" or "json", not "{}")", text));
    }
    if (!of.type.is_encodable && (of.bound || of.dead_letters != nullptr)) {
      note(of, fmt::format("{} is neither a Protobuf message nor std::string, so it cannot go to a "
                           "connector or become a dead letter",
                           of.type.name));
    }
  }

  void choose_policy(channel& of, const written& text) {
    const bool has_target = of.dead_letters != nullptr;
    const std::string chosen = !text.on_failure.empty() ? text.on_failure
                               : has_target             ? "dead_letter"
                                                        : "stop";
    const std::map<std::string, on_failure> policies{{"stop", on_failure::stop},
                                                     {"skip", on_failure::skip},
                                                     {"dead_letter", on_failure::dead_letter}};
    if (!policies.contains(chosen)) {
      note(of,
           fmt::format(R"(on_failure must be "stop", "skip" or "dead_letter", not "{}")", chosen));
    } else if (of.policy = policies.at(chosen); has_target != (chosen == "dead_letter")) {
      note(of, R"(on_failure = "dead_letter" and the setting dead_letter go together)");
    }
    if (std::min(of.delays.first, of.delays.longest) <= duration::zero()) {
      note(of, "backoff and max_backoff must be above 0");
    }
    of.delays.longest = std::max(of.delays.longest, of.delays.first);
  }

  void check_tables() {
    for (const std::string& name : file_.names_under("connectors")) {
      if (const connector* known = find_connector(name)) {
        read_shared(*known->bind(), name);
      } else {
        note(fmt::format("[connectors.{}]: {}", name, no_such_connector(name)));
      }
    }
    for (const std::string slip : {"channel", "connector", "Channels", "Connectors"}) {
      if (!file_.names_under(slip).empty()) {
        note(fmt::format("[{}]: the tables are [channels.NAME] and [connectors.NAME]", slip));
      }
    }
  }

  app_core& app_;
  settings file_;
  std::map<std::string, written> written_;
  std::map<std::string, wiring_choices> choices_;
};

} // namespace

std::map<std::string, wiring_choices> configure(app_core& app) {
  return configurer{app}.run();
}

} // namespace weir::messaging::detail
