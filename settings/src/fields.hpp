#pragma once

#include "weir/settings.hpp"

#include <optional>

namespace weir::detail {

/// A value as it was written.
struct written_value {
  std::vector<std::string> texts;
  bool is_list = false;
  std::filesystem::path folder{};
};

/// Sets the field with this key, or says what is wrong.
std::optional<std::string> set_field(const setting_map& fields, const std::string& key,
                                     const written_value& value);

} // namespace weir::detail
