// The stream workloads as loops written by hand: the limit for any library.

#include "support/harness.hpp"
#include "support/labels.hpp"

namespace {

double fused(std::uint64_t size) {
  const bench::stopwatch watch;
  std::uint64_t sum = 0;
  for (std::uint64_t x = 0; x < size; ++x)
    if (const auto mixed = bench::mix(x); bench::keep(mixed))
      sum += mixed;
  // Checked before the watch is read, or the compiler may move the loop past the reading.
  bench::check("the sum", sum, bench::sum_mixed_and_kept(size));
  return watch.per_second(size);
}

double fused_strings(std::uint64_t size) {
  const bench::stopwatch watch;
  std::uint64_t sum = 0;
  for (std::uint64_t x = 0; x < size; ++x)
    if (const auto text = bench::label(x); bench::keep_label(text))
      sum += text.size();
  bench::check("the sum", sum, bench::sum_label_lengths(size));
  return watch.per_second(size);
}

} // namespace

int main(int argc, char** argv) {
  return bench::run(argc, argv, __VERSION__,
                    {{"fused", fused}, {"fused-erased", fused}, {"fused-strings", fused_strings}});
}
