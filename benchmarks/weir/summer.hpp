#pragma once

#include "support/reading.pb.h"
#include "workloads.hpp"

namespace bench {

using sums = weir::protocol<void(Reading), Total(Question)>;

struct summer {
  using protocol = sums;

  void on(const Reading& reading) { sum += reading.sequence(); }

  [[nodiscard]] Total on(const Question& question) const {
    Total total;
    total.set_value(sum + question.value() + 1);
    return total;
  }

  number sum = 0;
};

inline constexpr auto make_reading = [](number sequence) {
  Reading reading;
  fill(reading, sequence);
  return reading;
};

inline Question question(number value) {
  Question made;
  made.set_value(value);
  return made;
}

} // namespace bench
