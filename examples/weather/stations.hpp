#pragma once

#include <weather.pb.h>

#include <cstring>
#include <string>
#include <vector>

namespace weather {

/// A temperature in units of 1e-20 degrees: exact for any double printed without an exponent, with
/// room to add up a trillion rows.
__extension__ using fixed = __int128;
inline constexpr std::size_t decimals = 20;
inline constexpr fixed tenth = fixed{10'000'000'000} * 1'000'000'000;

struct figures {
  void add(const figures& more) {
    // After a station's first rows these are seldom true, so they cost less than std::min.
    if (more.min < min) [[unlikely]] {
      min = more.min;
    }
    if (more.max > max) [[unlikely]] {
      max = more.max;
    }
    sum += more.sum;
    count += more.count;
  }

  fixed min = fixed{1} << 126U;
  fixed max = -min;
  fixed sum = 0;
  std::uint64_t count = 0;
};

/// A name, with its first 16 bytes as numbers. Most names then compare with no loop.
struct station_key {
  static constexpr std::size_t prefix_bytes = 16;

  /// Reads `prefix_bytes` from the start of the name, however short it is.
  static station_key padded(std::string_view name) {
    __extension__ unsigned __int128 bytes = 0;
    std::memcpy(&bytes, name.data(), prefix_bytes);
    bytes <<= 8 * (prefix_bytes - std::min(name.size(), prefix_bytes));
    return {name, static_cast<std::uint64_t>(bytes), static_cast<std::uint64_t>(bytes >> 64U)};
  }

  static station_key of(std::string_view name);

  [[nodiscard]] std::uint64_t hash() const {
    constexpr std::uint64_t odd = 0x9e3779b97f4a7c15U;
    const std::uint64_t mixed =
        (low + (high ^ high >> 32U) * odd)
        + (name.size() > prefix_bytes ? std::hash<std::string_view>{}(name) : 0);
    return (mixed ^ mixed >> 32U) * odd;
  }

  std::string_view name; // Not empty.
  std::uint64_t low;
  std::uint64_t high;
};

/// Each station's figures, in an open-addressed table: finding one is most of the work of a row.
class station_table {
public:
  [[gnu::always_inline]] figures& operator[](const station_key& key) {
    for (std::size_t slot = key.hash() >> shift_; slots_[slot] != 0; slot = next(slot)) {
      station& found = stations_[slots_[slot] - 1];
      if (found.low == key.low && found.high == key.high && found.name.size() == key.name.size()
          && (key.name.size() <= station_key::prefix_bytes || found.name == key.name)) [[likely]] {
        return found.totals;
      }
    }
    return add(key);
  }

  /// Moves the figures into a summary, and keeps the names that it used for the next block.
  void move_to(Summary& summary);

  /// Throws the summary's problem, if it has one.
  void merge(const Summary& summary);

  /// Writes `station=min/mean/max` lines to standard output, sorted by name.
  void print() const;

private:
  struct station {
    figures totals;
    std::uint64_t low;
    std::uint64_t high;
    std::string name;
  };

  [[nodiscard]] std::size_t next(std::size_t slot) const {
    return (slot + 1) & (slots_.size() - 1);
  }
  figures& add(const station_key& key);
  void index(std::size_t number);

  std::vector<station> stations_;
  unsigned shift_ = 64 - 13;
  std::vector<std::uint32_t> slots_ =
      std::vector<std::uint32_t>(std::size_t{1} << (64 - shift_)); // Station numbers from 1.
};

} // namespace weather
