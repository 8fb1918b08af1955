#include "simulation.hpp"

#include "weir/actors/detail/this_thread.hpp"

#include <algorithm>
#include <utility>

namespace weir::test {

bool simulation::wait(gate& until, time_point deadline) {
  while (!until.is_open()) {
    if (!ready_.empty()) {
      run_one();
    } else if (alarms_.first() != nullptr && alarms_.first_due() <= deadline) {
      now_ = std::max(now_, alarms_.first_due());
      detail::ring_due(alarms_, now_);
    } else {
      now_ = deadline == never ? now_ : std::max(now_, deadline);
      return false;
    }
  }
  return true;
}

void simulation::stop() noexcept {
  while (!ready_.empty()) {
    run_one();
  }
}

void run_any(std::vector<job*>& ready, std::uint64_t dice) noexcept {
  std::swap(ready[dice % ready.size()], ready.back());
  job* const work = ready.back();
  ready.pop_back();
  if (work->run()) {
    ready.push_back(work);
  }
}

void simulation::run_one() noexcept {
  const std::uint64_t choice = dice_();
  // Half the turns end after one message, which lets other actors in between any two.
  detail::slice_flag.store(dice_() % 2 == 0, std::memory_order_relaxed);
  run_any(ready_, choice);
  detail::slice_flag.store(false, std::memory_order_relaxed);
}

} // namespace weir::test
