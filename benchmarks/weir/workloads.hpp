#pragma once

#include "support/harness.hpp"

#include "weir/actors.hpp"

namespace bench {

using number = std::uint64_t;

/// A system that has an observer if the environment asks for metrics.
struct observable_system : weir::system {
  observable_system();
};

/// Adds up `count` numbers, and gives their sum.
class adder {
public:
  using protocol = weir::protocol<void(number)>;

  adder(number count, weir::promise<number> total) : left_{count}, total_{std::move(total)} {}

  void on(number each) {
    sum_ += each;
    if (--left_ == 0) {
      total_.set(sum_);
    }
  }

private:
  number left_;
  number sum_ = 0;
  weir::promise<number> total_;
};

double pingpong(number size);
double pairs(number size);
double ring(number size);
double fanin(number size);
double ask(number size);

double skynet(number size);
double restart(number size);
double idle(number size);

double fused(number size);
double async(number size);
double flatmap(number size);
double merge(number size);
double zip(number size);
double group_by(number size);
double map_async(number size);
double short_stream(number size);
double fused_erased(number size);
double fused_strings(number size);

double channels(number size);

void serve(number size);
double remote_stream(number size);
double remote_tell(number size);
double remote_ask(number size);
double remote_ask_256(number size);
double remote_64k(number size);
double remote_1000(number size);
double remote_p50(number size);
double remote_p99(number size);

void host_entities(number size);
double sharded_tell(number size);
double sharded_1000(number size);
double entities(number size);

} // namespace bench
