#include "fields.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <numeric>
#include <sstream>
#include <utility>

namespace weir::detail {
namespace {

namespace fs = std::filesystem;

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

  const char* operator()(std::vector<std::string>* value) const {
    value->clear();
    std::istringstream items{text};
    for (std::string item; std::getline(items >> std::ws, item, ',');) {
      value->push_back(item.substr(0, item.find_last_not_of(' ') + 1));
    }
    return nullptr;
  }

  const std::string& text;
  const fs::path& folder;
};

} // namespace

std::optional<std::string> set_field(const setting_map& fields, const std::string& key,
                                     const written_value& value) {
  const auto found = fields.find(key);
  if (found == fields.end()) {
    const auto nearest = std::ranges::min_element(
        fields, {}, [&](const auto& each) { return unlikeness(lower(key), lower(each.first)); });
    return fmt::format("there is no setting {}{}", key,
                       fields.empty() ? "" : "; did you mean " + nearest->first + "?");
  }
  if (value.is_list) {
    auto* const* list = std::get_if<std::vector<std::string>*>(&found->second);
    if (list == nullptr) {
      return fmt::format("{} must be a single value", key);
    }
    **list = value.texts;
  } else if (const char* expected =
                 std::visit(setter{value.texts[0], value.folder}, found->second)) {
    return fmt::format("{} must be {}, not \"{}\"", key, expected, value.texts[0]);
  }
  return std::nullopt;
}

} // namespace weir::detail
