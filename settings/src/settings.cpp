#include "weir/settings.hpp"

#include "fields.hpp"

#include "weir/actors/error.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <sstream>

namespace weir {
namespace {

/// One file can serve a whole program, so the node, which has the top table, passes over these.
constexpr std::array module_tables{"cluster.", "channels.", "connectors.", "observe."};

std::string text_of(const toml::node& value) {
  return value.is_integer()
             ? std::to_string(value.as_integer()->get())
             : value.value_or((std::ostringstream{} << toml::node_view{value}).str());
}

template <class Visit>
void for_each_value(const toml::table& table, const std::string& prefix, const Visit& visit) {
  for (const auto& [name, value] : table) {
    const std::string key = prefix + std::string{name.str()};
    if (const toml::table* nested = value.as_table()) {
      for_each_value(*nested, key + '.', visit);
    } else {
      visit(key, value, name.source().begin.line);
    }
  }
}

toml::table parse(const std::filesystem::path& file) {
  std::ifstream in{file};
  if (in.peek(); in.fail()) {
    throw error::from_errno("cannot read " + file.string());
  }
  try {
    return toml::parse((std::ostringstream{} << in.rdbuf()).str());
  } catch (const toml::parse_error& failure) {
    // What the parser saw may be a piece of a password.
    const std::string_view why = failure.description();
    throw error{errc::bad_input,
                fmt::format("{}:{}: {}", file.string(), failure.source().begin.line,
                            why.substr(0, why.find(", saw ")))};
  }
}

std::string as_variable(std::string key) {
  std::ranges::transform(key, key.begin(), [](unsigned char each) {
    return std::isalnum(each) != 0 ? std::toupper(each) : '_';
  });
  return key;
}

} // namespace

settings::settings(const std::filesystem::path& file) : file_{file} {
  if (file.empty()) {
    return;
  }
  for_each_value(parse(file), "", [&](std::string key, const toml::node& value, std::size_t line) {
    entry& added = entries_.emplace_back(entry{std::move(key), {}, value.is_array(), line});
    if (added.is_list) {
      std::ranges::transform(*value.as_array(), std::back_inserter(added.values), text_of);
    } else {
      added.values.push_back(text_of(value));
    }
  });
}

std::vector<std::string> settings::read(const setting_map& fields, std::string_view table,
                                        std::string_view variables) const {
  const std::string prefix = table.empty() ? "" : std::string{table} + '.';
  setting_map by_key;
  setting_map by_variable;
  for (const auto& [key, field] : fields) {
    by_key.emplace(prefix + key, field);
    by_variable.emplace(std::string{variables} + as_variable(key), field);
  }

  std::vector<std::string> problems;
  for (const entry& each : entries_) {
    const auto under = [&](std::string_view start) { return each.key.starts_with(start); };
    if (table.empty() ? std::ranges::any_of(module_tables, under) : !under(prefix)) {
      continue;
    }
    if (const auto problem =
            detail::set_field(by_key, each.key, {each.values, each.is_list, file_.parent_path()})) {
      problems.push_back(fmt::format("{}:{}: {}", file_.string(), each.line, *problem));
    }
  }
  for (char** each = environ; !variables.empty() && *each != nullptr; ++each) {
    if (const std::string variable = *each; variable.starts_with(variables)) {
      const std::size_t equals = variable.find('=');
      if (const auto problem = detail::set_field(by_variable, variable.substr(0, equals),
                                                 {{variable.substr(equals + 1)}})) {
        problems.push_back("the environment: " + *problem);
      }
    }
  }
  return problems;
}

std::set<std::string> settings::names_under(std::string_view table) const {
  const std::string prefix = std::string{table} + '.';
  std::set<std::string> names;
  for (const entry& each : entries_) {
    if (each.key.starts_with(prefix)) {
      const std::string rest = each.key.substr(prefix.size());
      names.insert(rest.substr(0, rest.find('.')));
    }
  }
  return names;
}

void settings::load(const setting_map& fields, std::string_view table,
                    std::string_view variables) const {
  if (const auto problems = read(fields, table, variables); !problems.empty()) {
    throw error{errc::bad_input, fmt::format("{}", fmt::join(problems, "\n"))};
  }
}

} // namespace weir
