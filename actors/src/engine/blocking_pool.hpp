#pragma once

#include "weir/actors/engine.hpp"

#include <deque>
#include <memory>

namespace weir::detail {

/// Threads for jobs that block. They start as needed, up to a limit, and end when long idle.
class blocking_pool {
public:
  explicit blocking_pool(unsigned max_threads);
  ~blocking_pool() { stop(); }

  void offload(job& work);

  /// Waits briefly for the threads. One that is blocked for good is left to end with the process.
  void stop() noexcept;

  /// As `stop`, but waits for the threads however long they take.
  void join() noexcept;

private:
  struct shared {
    void serve();

    std::mutex mutex;
    std::condition_variable work_or_stop;
    std::condition_variable thread_ended;
    std::deque<job*> queue;
    unsigned threads = 0;
    unsigned idle = 0;
    bool stopped = false;
  };

  unsigned max_threads_;
  std::shared_ptr<shared> state_ = std::make_shared<shared>();
};

} // namespace weir::detail
