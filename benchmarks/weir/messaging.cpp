#include "workloads.hpp"

namespace bench {
namespace {

using numbers = weir::receiver<number>;

class ring_member {
public:
  using protocol = weir::protocol<void(number), void(numbers)>;

  explicit ring_member(numbers report) : report_{std::move(report)} {}

  void on(numbers next) { next_ = std::move(next); }

  void on(number left) {
    ++handled_;
    left > 1 ? next_.tell(left - 1) : report_.tell(handled_);
  }

private:
  numbers next_;
  numbers report_;
  number handled_ = 0;
};

double rings(number count, number length, number size) {
  observable_system actors;
  auto [total, reported] = weir::make_promise<number>();
  const numbers report = actors.spawn<adder>(count, std::move(total));
  std::vector<weir::ref<ring_member::protocol>> members;
  while (members.size() < count * length) {
    members.push_back(actors.spawn<ring_member>(report));
  }
  for (number each = 0; each < members.size(); ++each) {
    members[each].ask(numbers{members[each - each % length + (each + 1) % length]}).get();
  }
  const stopwatch watch;
  for (number each = 0; each < count; ++each) {
    members[each * length].tell(size / count);
  }
  check("the reports", reported.get(), count * ((size / count + length - 1) / length));
  return watch.per_second(size);
}

struct sender {
  using protocol = weir::protocol<void(number)>;

  void on(number count) const {
    for (number each = 0; each < count; ++each) {
      to.tell(each);
    }
  }

  explicit sender(numbers receiver) : to{std::move(receiver)} {}
  numbers to;
};

struct incrementer {
  using protocol = weir::protocol<number(number)>;

  static number on(number value) { return value + 1; }
};

} // namespace

double pingpong(number size) {
  return rings(1, 2, size);
}

double pairs(number size) {
  return rings(64, 2, size);
}

double ring(number size) {
  return rings(1, 1000, size);
}

double fanin(number size) {
  constexpr number senders = 8;
  observable_system actors;
  auto [total, reported] = weir::make_promise<number>();
  const stopwatch watch;
  const numbers receiver = actors.spawn<adder>(size, std::move(total));
  for (number each = 0; each < senders; ++each) {
    actors.spawn<sender>(receiver).tell(size / senders);
  }
  check("the sum", reported.get(), senders * sum_below(size / senders));
  return watch.per_second(size);
}

double ask(number size) {
  observable_system actors;
  const auto server = actors.spawn<incrementer>();
  const stopwatch watch;
  const number sum = actors.run([&](weir::context&) -> weir::task<number> {
    number replies = 0;
    for (number each = 0; each < size; ++each) {
      replies += co_await server.ask(each, std::chrono::seconds{5});
    }
    co_return replies;
  });
  check("the sum", sum, sum_below(size + 1));
  return watch.per_second(size);
}

} // namespace bench
