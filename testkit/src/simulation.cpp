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

void simulation::run_one() noexcept {
  std::swap(ready_[dice_() % ready_.size()], ready_.back());
  job& work = *ready_.back();
  ready_.pop_back();
  // Half the turns end after one message, which lets other actors in between any two.
  detail::slice_flag.store(dice_() % 2 == 0, std::memory_order_relaxed);
  if (work.run()) {
    post(work);
  }
  detail::slice_flag.store(false, std::memory_order_relaxed);
}

} // namespace weir::test
