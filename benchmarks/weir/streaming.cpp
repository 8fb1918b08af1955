#include "support/labels.hpp"
#include "workloads.hpp"

#include "weir/streams.hpp"

namespace bench {
namespace {

constexpr number short_length = 10;
constexpr number groups = 16;
constexpr std::size_t in_flight = 16;

/// RxJava's default for flatMap.
constexpr std::size_t merged_at_once = 128;

auto sum() {
  return weir::fold(number{0}, std::plus{});
}

/// Without this the compiler would add up a plain range by formula, and touch no element.
auto sum_one_by_one() {
  return weir::fold(number{0}, [](number total, number each) {
    asm volatile("" : "+r"(each));
    return total + each;
  });
}

constexpr auto short_range = [](number index) {
  return weir::range(index * short_length, (index + 1) * short_length);
};

double time_total(number size, weir::task<number> total, number expected) {
  observable_system actors;
  const stopwatch watch;
  check("the sum", actors.run(std::move(total)), expected);
  return watch.per_second(size);
}

weir::task<number> run_short_streams(number count) {
  number total = 0;
  for (number each = 0; each < count; ++each) {
    total += co_await (short_range(each) | weir::map(mix) | weir::filter(keep) | sum());
  }
  co_return total;
}

} // namespace

double fused(number size) {
  return time_total(size, weir::range(0, size) | weir::map(mix) | weir::filter(keep) | sum(),
                    sum_mixed_and_kept(size));
}

double async(number size) {
  return time_total(size, weir::range(0, size) | weir::map(mix) | weir::hop() | sum(),
                    sum_mixed(size));
}

double flatmap(number size) {
  return time_total(size,
                    weir::range(0, size / short_length)
                        | weir::merge_map(merged_at_once, short_range) | sum_one_by_one(),
                    sum_below(size));
}

double merge(number size) {
  return time_total(
      size, weir::merge(weir::range(0, size / 2), weir::range(size / 2, size)) | sum_one_by_one(),
      sum_below(size));
}

double zip(number size) {
  return time_total(size,
                    weir::zip_with(std::plus{}, weir::range(0, size), weir::range(size, 2 * size))
                        | sum_one_by_one(),
                    sum_below(2 * size));
}

double group_by(number size) {
  const auto sum_of = [](const auto& group) { return group | sum(); };
  return time_total(size,
                    weir::range(0, size) | weir::group_by([](number x) { return x % groups; })
                        | weir::map_async_unordered(groups, sum_of) | sum(),
                    sum_below(size));
}

double map_async(number size) {
  const auto mix_later = [](number x) -> weir::task<number> { co_return mix(x); };
  return time_total(size, weir::range(0, size) | weir::map_async(in_flight, mix_later) | sum(),
                    sum_mixed(size));
}

double short_stream(number size) {
  return time_total(size, run_short_streams(size), sum_mixed_and_kept(size * short_length));
}

double fused_erased(number size) {
  const weir::source<number> mixed = weir::range(0, size) | weir::map(mix);
  return time_total(size, mixed | weir::filter(keep) | sum(), sum_mixed_and_kept(size));
}

double fused_strings(number size) {
  const auto length = [](const std::string& text) { return number{text.size()}; };
  return time_total(size,
                    weir::range(0, size) | weir::map(label) | weir::filter(keep_label)
                        | weir::map(length) | sum(),
                    sum_label_lengths(size));
}

} // namespace bench
