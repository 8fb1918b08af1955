#include "driver/chart.hpp"

#include <fmt/os.h>

#include <algorithm>
#include <cmath>

namespace bench {
namespace {

constexpr std::size_t width = 760;
constexpr std::size_t heading = 56;
constexpr std::size_t row_height = 20;

/// The scale is logarithmic.
double x_of(double ratio) {
  return 360 + 56 * std::log2(std::clamp(ratio, 0.25, 80.0));
}

} // namespace

void chart::add(const workload_spec& workload, const figures& measured) {
  const double power = workload.unit == unit::ops_per_second ? 1 : -1;
  for (const peer& other : workload.peers) {
    if (other.target != 0 && measured.contains(subject) && measured.contains(other.name)) {
      bars_.push_back({fmt::format("{} / {}", workload.name, other.name),
                       std::pow(measured.at(subject) / measured.at(other.name), power),
                       std::pow(other.target, power)});
    }
  }
}

void chart::write_svg(const std::filesystem::path& file) const {
  const std::size_t bottom = heading + row_height * bars_.size();
  auto out = fmt::output_file(file.string());
  out.print(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}" )"
            R"(font-family="sans-serif" font-size="12" fill="#222">
<rect width="100%" height="100%" fill="white"/>
<text x="16" y="22" font-size="14">Weir over its peer. The black mark is the target.</text>
)",
            width, bottom + row_height / 2);
  for (double ratio = 0.25; ratio <= 64; ratio *= 2) { // NOLINT: powers of two are exact.
    out.print(R"(<path d="M{0:.0f} {1}V{2}" stroke="{3}"/>)"
              R"(<text x="{0:.0f}" y="{4}" text-anchor="middle">{5:g}×</text>
)",
              x_of(ratio), heading, bottom, ratio == 1 ? "#222" : "#ddd", heading - 6, ratio);
  }
  std::size_t top = heading;
  for (const auto& [label, ratio, target] : bars_) {
    out.print(R"(<text x="230" y="{0}" text-anchor="end">{1}</text>)"
              R"(<path d="M{2:.0f} {3}H{4:.0f}" stroke="{5}" stroke-width="12"/>)"
              R"(<path d="M{6:.0f} {7}v16" stroke="black" stroke-width="2"/>)"
              R"(<text x="{8:.0f}" y="{0}">{9:.3g}</text>
)",
              top + 14, label, x_of(1), top + 10, x_of(ratio),
              ratio >= target ? "#3b82c4" : "#e0862b", x_of(target), top + 2,
              x_of(std::max({ratio, target, 1.0})) + 6, ratio);
    top += row_height;
  }
  out.print("</svg>\n");
}

} // namespace bench
