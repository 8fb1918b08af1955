#include "workloads.hpp"

#include "weir/streams.hpp"

namespace bench {
namespace {

template <weir::source_like Source>
double time_sum(number size, Source numbers, number expected) {
  weir::system actors;
  const stopwatch watch;
  check("the sum", actors.run(std::move(numbers) | weir::fold(number{0}, std::plus{})), expected);
  return watch.per_second(size);
}

} // namespace

double fused(number size) {
  return time_sum(size, weir::range(0, size) | weir::map(mix) | weir::filter(keep),
                  sum_mixed_and_kept(size));
}

double async(number size) {
  return time_sum(size, weir::range(0, size) | weir::map(mix) | weir::hop(), sum_mixed(size));
}

} // namespace bench
