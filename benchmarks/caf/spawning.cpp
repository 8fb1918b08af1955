// The workloads that measure what an actor itself costs.

#include "support/harness.hpp"
#include "workloads.hpp"

#include <caf/all.hpp>

#include <latch>

namespace bench::plain_caf {
namespace {

using std::uint64_t;

constexpr uint64_t branches = 10;

// Class-based actors are the smallest and the quickest to start: they store no function to call.
class tree_node : public caf::event_based_actor {
public:
  tree_node(caf::actor_config& config, caf::actor parent, uint64_t first, uint64_t leaves)
      : event_based_actor{config}, parent_{std::move(parent)}, first_{first}, leaves_{leaves} {}

  caf::behavior make_behavior() override {
    if (leaves_ == 1) {
      anon_send(parent_, first_);
      return {};
    }
    const auto share = leaves_ / branches;
    for (uint64_t i = 0; i < branches; ++i)
      spawn<tree_node>(caf::actor{this}, first_ + i * share, share);
    return {[this](uint64_t subtotal) {
      sum_ += subtotal;
      if (++heard_ == branches) {
        anon_send(parent_, sum_);
        quit();
      }
    }};
  }

private:
  caf::actor parent_;
  uint64_t first_;
  uint64_t leaves_;
  uint64_t sum_ = 0;
  uint64_t heard_ = 0;
};

class sleeper : public caf::event_based_actor {
public:
  sleeper(caf::actor_config& config, uint64_t number, std::latch* started)
      : event_based_actor{config}, number_{number}, started_{started} {}

  caf::behavior make_behavior() override {
    started_->count_down();
    return {[this](const caf::actor& judge) { anon_send(judge, number_); }};
  }

private:
  uint64_t number_;
  std::latch* started_;
};

} // namespace

double skynet(uint64_t size) {
  world w;
  const stopwatch watch;
  w.system.spawn<tree_node>(w.judge, uint64_t{0}, size);
  check("the sum", w.collect(), sum_below(size));
  return watch.per_second((branches * size - 1) / (branches - 1));
}

double idle(uint64_t size) {
  std::latch started{static_cast<std::ptrdiff_t>(size)};
  world w;
  const auto before = resident_bytes();
  std::vector<caf::actor> sleepers(size);
  for (uint64_t number = 0; number < size; ++number)
    sleepers[number] = w.system.spawn<sleeper>(number, &started);
  started.wait();
  const auto growth = resident_bytes() - before;

  for (const auto& actor : sleepers)
    caf::anon_send(actor, w.judge);
  check("the sum", w.collect(size), sum_below(size));
  return growth / static_cast<double>(size);
}

} // namespace bench::plain_caf
