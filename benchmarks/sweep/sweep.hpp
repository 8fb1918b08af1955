#pragma once

#include "weir/actors.hpp"

#include <algorithm>
#include <vector>

namespace bench::sweep {

using namespace std::chrono_literals;
using number = std::uint64_t;
using work = weir::task<number>;

struct feature {
  std::string_view name;
  /// The smaller of the two sizes. The other is ten times as large.
  number size;
  /// Does `size` operations, and gives the number that it saw done.
  work (*run)(weir::context& ctx, number size);
};

using features = std::vector<feature>;

features messages();
features waits();
features lives();
features operators();
features junctions();
features io();
features nodes();

/// Counts events on any thread, and says when all have come.
class tally {
public:
  explicit tally(number expected) : shared_{std::make_shared<state>(expected)} {}

  void add(number count = 1) const {
    if (shared_->seen.fetch_add(count) + count == shared_->expected) {
      shared_->done.first.set(shared_->expected);
    }
  }

  [[nodiscard]] weir::future<number> reached() const { return std::move(shared_->done.second); }

private:
  struct state {
    explicit state(number all) : expected{all} {}

    number expected;
    std::atomic<number> seen = 0;
    std::pair<weir::promise<number>, weir::future<number>> done = weir::make_promise<number>();
  };

  std::shared_ptr<state> shared_;
};

/// Adds `each` to the tally whenever it has had that many messages.
template <class Message>
class counter {
public:
  using protocol = weir::protocol<void(Message)>;

  counter(tally total, number each) : total_{std::move(total)}, each_{each} {}

  void on(const Message& /*message*/) {
    if (++seen_ % each_ == 0) {
      total_.add(each_);
    }
  }

private:
  tally total_;
  number each_;
  number seen_ = 0;
};

struct echo {
  using protocol = weir::protocol<number(number)>;

  static number on(number value) { return value; }
};

} // namespace bench::sweep
