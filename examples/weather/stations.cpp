#include "stations.hpp"

#include "weir/actors/error.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace weather {
namespace {

/// `total / count` in degrees, to one decimal, with halves rounded up.
std::string rounded(fixed total, std::uint64_t count = 1) {
  const fixed unit = tenth * count;
  const fixed shifted = total + unit / 2;
  const auto tenths = static_cast<std::int64_t>(shifted / unit - (shifted % unit < 0 ? 1 : 0));
  return fmt::format("{}{}.{}", tenths < 0 ? "-" : "", std::abs(tenths) / 10,
                     std::abs(tenths) % 10);
}

} // namespace

station_key station_key::of(std::string_view name) {
  std::array<char, prefix_bytes> prefix{};
  station_key key = padded({prefix.data(), name.copy(prefix.data(), prefix_bytes)});
  key.name = name;
  return key;
}

void station_table::move_to(Summary& summary) {
  for (station& each : stations_) {
    if (const figures totals = std::exchange(each.totals, {}); totals.count > 0) {
      Station& written = *summary.add_stations();
      written.set_name(each.name);
      written.set_count(totals.count);
      for (const fixed figure : {totals.min, totals.max, totals.sum}) {
        written.add_figures(static_cast<std::uint64_t>(figure));
        written.add_figures(static_cast<std::uint64_t>(figure >> 64U));
      }
      summary.set_rows(summary.rows() + totals.count);
    }
  }
  if (stations_.size() > 4 * static_cast<std::size_t>(summary.stations_size()) + 1000) {
    *this = {};
  }
}

void station_table::merge(const Summary& summary) {
  if (!summary.problem().empty()) {
    throw std::runtime_error{summary.problem()};
  }
  for (const Station& each : summary.stations()) {
    if (each.name().empty() || each.count() == 0 || each.figures_size() != 6) {
      throw std::runtime_error{"a worker sent a malformed summary"};
    }
    const auto figure = [&](int at) {
      return fixed{static_cast<std::int64_t>(each.figures(at + 1))} << 64U | each.figures(at);
    };
    (*this)[station_key::of(each.name())].add({figure(0), figure(2), figure(4), each.count()});
  }
}

void station_table::print() const {
  std::vector<station> sorted = stations_;
  std::ranges::sort(sorted, {}, &station::name);
  for (const auto& [totals, low, high, name] : sorted) {
    fmt::print("{}={}/{}/{}\n", name, rounded(totals.min), rounded(totals.sum, totals.count),
               rounded(totals.max));
  }
  if (std::fflush(stdout) != 0) {
    throw weir::error::from_errno("cannot write the result");
  }
}

figures& station_table::add(const station_key& key) {
  stations_.push_back({{}, key.low, key.high, std::string{key.name}});
  std::size_t unindexed = stations_.size();
  if (8 * stations_.size() > slots_.size()) {
    --shift_;
    slots_.assign(2 * slots_.size(), 0);
    unindexed = 1;
  }
  for (; unindexed <= stations_.size(); ++unindexed) {
    index(unindexed);
  }
  return stations_.back().totals;
}

void station_table::index(std::size_t number) {
  std::size_t slot = station_key::of(stations_[number - 1].name).hash() >> shift_;
  while (slots_[slot] != 0) {
    slot = next(slot);
  }
  slots_[slot] = static_cast<std::uint32_t>(number);
}

} // namespace weather
