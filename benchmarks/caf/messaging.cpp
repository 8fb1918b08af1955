// The workloads that pass messages between a fixed set of actors.

#include "support/harness.hpp"
#include "workloads.hpp"

#include <caf/all.hpp>

namespace bench::plain_caf {
namespace {

using std::uint64_t;

struct relay_state {
  caf::actor next;
  uint64_t handled = 0;
};

// An anonymous send saves counting a reference to the sender.
caf::behavior relay(caf::stateful_actor<relay_state>* self, const caf::actor& judge) {
  return {
      [self](const caf::actor& next) { self->state.next = next; },
      [self, judge](uint64_t hops) {
        ++self->state.handled;
        if (hops > 1)
          self->anon_send(self->state.next, hops - 1);
        else
          self->anon_send(judge, self->state.handled);
      },
  };
}

double pass_tokens(uint64_t rings, uint64_t length, uint64_t size) {
  world w;
  std::vector<caf::actor> relays(rings * length);
  for (auto& actor : relays)
    actor = w.system.spawn(relay, w.judge);
  for (uint64_t first = 0; first < relays.size(); first += length)
    for (uint64_t i = 0; i < length; ++i)
      caf::anon_send(relays[first + i], relays[first + (i + 1) % length]);

  const auto hops = size / rings;
  const stopwatch watch;
  for (uint64_t first = 0; first < relays.size(); first += length)
    caf::anon_send(relays[first], hops);
  check("the laps", w.collect(rings), rings * ((hops + length - 1) / length));
  const auto rate = watch.per_second(rings * hops);

  for (const auto& actor : relays)
    caf::anon_send_exit(actor, caf::exit_reason::user_shutdown);
  return rate;
}

struct tally {
  uint64_t count = 0;
  uint64_t sum = 0;
};

caf::behavior receiver(caf::stateful_actor<tally>* self, uint64_t total, const caf::actor& judge) {
  return {[=](uint64_t number) {
    self->state.sum += number;
    if (++self->state.count == total)
      self->anon_send(judge, self->state.sum);
  }};
}

void sender(caf::event_based_actor* self, const caf::actor& target, uint64_t count) {
  for (uint64_t number = 0; number < count; ++number)
    self->anon_send(target, number);
}

struct asker_state {
  caf::actor server;
  caf::actor judge;
  uint64_t total = 0;
  tally replies;
};

void ask_next(caf::stateful_actor<asker_state>* self) {
  auto& state = self->state;
  if (state.replies.count == state.total)
    return self->anon_send(state.judge, state.replies.sum);
  self->request(state.server, std::chrono::seconds{5}, state.replies.count++)
      .then([self](uint64_t reply) {
        self->state.replies.sum += reply;
        ask_next(self);
      });
}

} // namespace

double pingpong(uint64_t size) {
  return pass_tokens(1, 2, size);
}

double pairs(uint64_t size) {
  return pass_tokens(64, 2, size);
}

double ring(uint64_t size) {
  return pass_tokens(1, 1000, size);
}

double fanin(uint64_t size) {
  constexpr uint64_t senders = 8;
  const auto each = size / senders;
  world w;
  const auto target = w.system.spawn(receiver, senders * each, w.judge);
  const stopwatch watch;
  for (uint64_t i = 0; i < senders; ++i)
    w.system.spawn(sender, target, each);
  check("the sum", w.collect(), senders * sum_below(each));
  return watch.per_second(senders * each);
}

double ask(uint64_t size) {
  world w;
  const auto server =
      w.system.spawn([]() -> caf::behavior { return {[](uint64_t n) { return n + 1; }}; });
  const stopwatch watch;
  w.system.spawn([&](caf::stateful_actor<asker_state>* self) {
    self->state = {.server = server, .judge = w.judge, .total = size};
    ask_next(self);
  });
  check("the sum", w.collect(), sum_below(size + 1));
  const auto rate = watch.per_second(size);
  caf::anon_send_exit(server, caf::exit_reason::user_shutdown);
  return rate;
}

} // namespace bench::plain_caf
