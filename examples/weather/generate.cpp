#include "weather.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <cstdio>
#include <random>

namespace weather {

int generate(std::uint64_t rows) {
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
  std::mt19937_64 dice{1};
  fmt::memory_buffer text;
  for (std::uint64_t row = 1; row <= rows; ++row) {
    const std::uint64_t roll = dice();
    const std::size_t station = (roll >> 32U) % stations.size();
    const auto spread = static_cast<int>((roll & 0xffU) + (roll >> 8U & 0xffU)) - 255;
    const int tenths = static_cast<int>(station * 37 % 350) - 50 + spread;
    fmt::format_to(fmt::appender{text}, FMT_COMPILE("{}{}{}.{}\n"), stations[station],
                   tenths < 0 ? "-" : "", std::abs(tenths) / 10, std::abs(tenths) % 10);
    if (text.size() >= 65536 || row == rows) {
      if (std::fwrite(text.data(), text.size(), 1, stdout) != 1 || std::fflush(stdout) != 0) {
        std::perror("weather: cannot write the rows");
        return 1;
      }
      text.clear();
    }
  }
  return 0;
}

} // namespace weather
