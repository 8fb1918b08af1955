#include "fields.hpp"
#include "rows.hpp"
#include "support/catch.hpp"

#include <random>

namespace weather {
namespace {

/// Mostly rows of the commonest form, with a byte or two changed in half of them.
std::string random_row(std::mt19937& dice, char separator) {
  using namespace std::string_view_literals;
  constexpr std::string_view awkward = "0189/:.,;-+ \t\"!#ae\0\x80\xb0\xff"sv;
  const auto any = [&] { return awkward[dice() % awkward.size()]; };
  std::string row(dice() % (dice() % 8 == 0 ? 140 : 20), 'n');
  row += separator;
  row += dice() % 2 == 0 ? "-" : "";
  row += std::to_string(dice() % (dice() % 2 == 0 ? 10 : 110)) + '.' + std::to_string(dice() % 10);
  for (auto changes = dice() % 2 * (1 + dice() % 2); changes > 0; --changes) {
    const std::size_t back = dice() % (dice() % 2 == 0 ? row.size() : 4) % row.size();
    row.replace(row.size() - 1 - back, dice() % 2, dice() % 4 == 0 ? 0 : 1, any());
  }
  return row;
}

/// What `summarise` must give for one row, by `read_row` alone.
Summary read_slowly(const std::string& row, char separator) {
  Summary summary;
  station_table stations;
  try {
    if (const auto found = read_row(row, separator)) {
      const fixed value = found->temperature;
      stations[station_key::of(found->station)].add({value, value, value, 1});
    }
  } catch (const std::invalid_argument& problem) {
    summary.set_problem(std::string{"line 7: "} + problem.what());
  }
  stations.move_to(summary);
  return summary;
}

TEST_CASE("the fast way to read a row agrees with read_row") {
  const char separator = GENERATE(';', ',', '\t');
  std::mt19937 dice{1};
  station_table scratch;
  Block block;
  block.set_first_line(7);
  block.set_separator(static_cast<unsigned char>(separator));
  for (int trial = 0; trial < 10'000; ++trial) {
    const std::string row = random_row(dice, separator);
    // The fast way is tried only where plenty of text follows.
    block.set_rows(row + '\n' + std::string(300, separator) + '\n');
    CAPTURE(row);
    REQUIRE(summarise(block, scratch).SerializeAsString()
            == read_slowly(row, separator).SerializeAsString());
  }
}

TEST_CASE("stations with nearly the same name are kept apart, however many there are") {
  constexpr int count = 5000;
  Block block;
  block.set_separator(';');
  for (int row = 0; row < 2 * count; ++row) {
    const int station = row % count;
    *block.mutable_rows() += std::string(static_cast<std::size_t>(station % 30), 'n')
                             + std::to_string(station) + ";1.0\n";
  }
  station_table scratch;
  const Summary summary = summarise(block, scratch);
  CHECK(summary.stations_size() == count);
  CHECK(std::ranges::count(summary.stations(), 2U, &Station::count) == count);
}

} // namespace
} // namespace weather
