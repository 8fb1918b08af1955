#include "weir/remote/options.hpp"

#include "weir/actors/error.hpp"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <fstream>
#include <map>
#include <numeric>
#include <sstream>
#include <variant>

namespace weir {
namespace {

namespace fs = std::filesystem;

using field = std::variant<std::string*, fs::path*, bool*, duration*, std::size_t*>;
using field_map = std::map<std::string, field>;

field_map fields_of(node_options& options) {
  return {{"listen", &options.listen},
          {"advertise", &options.advertise},
          {"tls.authority", &options.tls.authority},
          {"tls.certificate", &options.tls.certificate},
          {"tls.key", &options.tls.key},
          {"trusted_network", &options.trusted_network},
          {"connect_timeout", &options.connect_timeout},
          {"failure_timeout", &options.failure_timeout},
          {"resume_grace", &options.resume_grace},
          {"stream_ref_lifetime", &options.stream_ref_lifetime},
          {"max_message_bytes", &options.max_message_bytes},
          {"max_streams_per_peer", &options.max_streams_per_peer},
          {"max_connections", &options.max_connections},
          {"max_buffered_bytes", &options.max_buffered_bytes}};
}

std::string lower(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char each) { return std::tolower(each); });
  return text;
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char each : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t at = 1; at < row.size(); ++at) {
      const std::size_t replaced = diagonal + (each == to[at - 1] ? 0 : 1);
      diagonal = std::exchange(row[at], std::min({replaced, row[at] + 1, row[at - 1] + 1}));
    }
  }
  return row.back();
}

/// A name that is cut short, or is in the wrong table, is nearer than any misspelling.
std::pair<bool, std::size_t> unlikeness(const std::string& given, const std::string& known) {
  return {known.find(given.substr(given.rfind('.') + 1)) == std::string::npos,
          edit_distance(given, known)};
}

/// A number with one of `units` after it.
std::optional<double> measure(const std::string& text, const std::map<std::string, double>& units) {
  double number = 0;
  const auto [rest, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
  const auto unit = units.find(lower(rest + (*rest == ' ' ? 1 : 0)));
  const bool valid =
      failure == std::errc{} && unit != units.end() && number >= 0 && number * unit->second < 9e18;
  return valid ? std::optional{number * unit->second} : std::nullopt;
}

/// Sets a field from text. Returns what was expected if the text will not do.
struct setter {
  const char* operator()(std::string* value) const {
    *value = text;
    return nullptr;
  }

  const char* operator()(fs::path* value) const {
    *value = text.empty() ? fs::path{} : folder / text;
    return nullptr;
  }

  const char* operator()(bool* value) const {
    *value = lower(text) == "true";
    return *value || lower(text) == "false" ? nullptr : "true or false";
  }

  const char* operator()(duration* value) const {
    const auto nanoseconds = measure(text, {{"ms", 1e6}, {"s", 1e9}, {"min", 6e10}, {"h", 3.6e12}});
    *value = std::chrono::nanoseconds{static_cast<std::int64_t>(nanoseconds.value_or(0))};
    return nanoseconds ? nullptr : R"(a duration with its unit, such as "500ms", "4s" or "1min")";
  }

  const char* operator()(std::size_t* value) const {
    const auto amount = measure(text, {{"", 1}, {"kib", 0x1p10}, {"mib", 0x1p20}, {"gib", 0x1p30}});
    *value = static_cast<std::size_t>(amount.value_or(0));
    return *value > 0 && static_cast<double>(*value) == amount
               ? nullptr
               : R"(a whole number above 0, or a size such as "16MiB")";
  }

  const std::string& text;
  const fs::path& folder;
};

void set(const field_map& fields, const std::string& where, const std::string& key,
         const setter& value) {
  const auto found = fields.find(key);
  if (found == fields.end()) {
    const auto nearest = std::ranges::min_element(
        fields, {}, [&](const auto& each) { return unlikeness(lower(key), lower(each.first)); });
    throw error{errc::bad_input, fmt::format("{}: there is no setting {}; did you mean {}?", where,
                                             key, nearest->first)};
  }
  if (const char* expected = std::visit(value, found->second)) {
    throw error{errc::bad_input,
                fmt::format("{}: {} must be {}, not \"{}\"", where, key, expected, value.text)};
  }
}

void apply_table(const field_map& fields, const toml::table& table, const fs::path& file,
                 const std::string& prefix) {
  for (const auto& [name, value] : table) {
    const std::string key = prefix + std::string{name.str()};
    const std::string where = fmt::format("{}:{}", file.string(), name.source().begin.line);
    if (const toml::table* nested = value.as_table()) {
      apply_table(fields, *nested, file, key + '.');
    } else if (value.is_value()) {
      const std::string text =
          value.is_integer()
              ? std::to_string(value.as_integer()->get())
              : value.value_or((std::ostringstream{} << toml::node_view{value}).str());
      set(fields, where, key, {text, file.parent_path()});
    } else {
      throw error{errc::bad_input, fmt::format("{}: {} must be a single value", where, key)};
    }
  }
}

void apply_file(const field_map& fields, const fs::path& file) {
  std::ifstream in{file};
  if (in.peek(); in.fail()) {
    throw error::from_errno("cannot read " + file.string());
  }
  try {
    apply_table(fields, toml::parse((std::ostringstream{} << in.rdbuf()).str()), file, "");
  } catch (const toml::parse_error& failure) {
    throw error{errc::bad_input, fmt::format("{}:{}: {}", file.string(),
                                             failure.source().begin.line, failure.description())};
  }
}

void apply_environment(const field_map& fields) {
  constexpr std::string_view prefix = "WEIR_NODE_";
  field_map variables;
  for (const auto& [key, value] : fields) {
    std::string name = key;
    std::ranges::transform(name, name.begin(), [](unsigned char each) {
      return each == '.' ? '_' : std::toupper(each);
    });
    variables.emplace(std::string{prefix} + name, value);
  }
  for (char** each = environ; *each != nullptr; ++each) {
    if (const std::string entry = *each; entry.starts_with(prefix)) {
      const std::size_t equals = entry.find('=');
      set(variables, "the environment", entry.substr(0, equals), {entry.substr(equals + 1), {}});
    }
  }
}

} // namespace

node_options load_node_options(const fs::path& file, node_options defaults) {
  const field_map fields = fields_of(defaults);
  if (!file.empty()) {
    apply_file(fields, file);
  }
  apply_environment(fields);
  return defaults;
}

} // namespace weir
