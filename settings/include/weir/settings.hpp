#pragma once

#include "weir/actors/time.hpp"

#include <filesystem>
#include <map>
#include <set>
#include <variant>
#include <vector>

namespace weir {

/// Where a setting's value goes. Durations are written as `"500ms"`, `"4s"` or `"1min"`, sizes as
/// numbers or as `"16MiB"`, and lists as arrays or with commas. A relative path in a file is
/// relative to that file.
using setting = std::variant<std::string*, std::filesystem::path*, bool*, duration*, std::size_t*,
                             std::vector<std::string>*>;

/// Settings by their dotted keys, such as `tls.key`.
using setting_map = std::map<std::string, setting>;

/// A TOML file, from which each part of a program reads its own table.
class settings {
public:
  /// An empty path gives no values. Throws `errc::io`, or `errc::bad_input` with the line.
  explicit settings(const std::filesystem::path& file = {});

  /// Sets `fields` from the keys under `table`, and then from the variables whose names are
  /// `variables` and a key in capitals, as in `WEIR_NODE_TLS_KEY`. Gives one line for each unknown
  /// key and bad value. The top table, `""`, leaves out those that Weir's other modules read.
  [[nodiscard]] std::vector<std::string> read(const setting_map& fields, std::string_view table,
                                              std::string_view variables) const;

  /// As `read`, but throws all the lines as one `errc::bad_input`.
  void load(const setting_map& fields, std::string_view table, std::string_view variables) const;

  /// The keys and tables directly under `table` that hold any value.
  [[nodiscard]] std::set<std::string> names_under(std::string_view table) const;

private:
  struct entry {
    std::string key;
    std::vector<std::string> values;
    bool is_list;
    std::size_t line;
  };

  std::filesystem::path file_;
  std::vector<entry> entries_;
};

} // namespace weir
