#include "weather.hpp"

#include "weir/streams/sources.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <cstdio>
#include <random>

namespace weather {
namespace {

constexpr std::uint64_t rows_at_a_time = 16384;

std::vector<std::string> station_names() {
  constexpr std::array starts{"Ash",   "Bran",  "Cold",   "Dun", "Elm",  "Fair", "Glen",
                              "High",  "Iron",  "Jun",    "Kil", "Lång", "Mill", "North ",
                              "Øster", "Port ", "Queens", "Red", "São ", "West "};
  constexpr std::array ends{"by",    "ford",    "haven",  "wick",  "ton",     "field",  "berg",
                            "mouth", "dal",     "bridge", "stad",  "minster", "ey",     "borough",
                            "vik",   "chester", "gate",   "water", "holm",    "-on-Sea"};
  std::vector<std::string> stations;
  for (const char* start : starts) {
    for (const char* end : ends) {
      stations.push_back(fmt::format("{}{};", start, end));
    }
  }
  return stations;
}

class row_maker {
public:
  std::string operator()(std::uint64_t rows = rows_at_a_time) {
    fmt::memory_buffer text;
    for (; rows > 0; --rows) {
      const std::uint64_t roll = dice_();
      const std::size_t station = (roll >> 32U) % stations_.size();
      const auto spread = static_cast<int>((roll & 0xffU) + (roll >> 8U & 0xffU)) - 255;
      const int tenths = static_cast<int>(station * 37 % 350) - 50 + spread;
      fmt::format_to(fmt::appender{text}, FMT_COMPILE("{}{}{}.{}\n"), stations_[station],
                     tenths < 0 ? "-" : "", std::abs(tenths) / 10, std::abs(tenths) % 10);
    }
    return fmt::to_string(text);
  }

private:
  std::vector<std::string> stations_ = station_names();
  std::mt19937_64 dice_{1};
};

} // namespace

int generate(std::uint64_t rows) {
  for (row_maker make; rows > 0; rows -= std::min(rows, rows_at_a_time)) {
    const std::string text = make(std::min(rows, rows_at_a_time));
    if (std::fwrite(text.data(), text.size(), 1, stdout) != 1 || std::fflush(stdout) != 0) {
      std::perror("weather: cannot write the rows");
      return 1;
    }
  }
  return 0;
}

weir::source<std::string> endless_rows() {
  return weir::generate(row_maker{});
}

} // namespace weather
