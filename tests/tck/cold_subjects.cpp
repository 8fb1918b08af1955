#include "subject.hpp"

#include "weir/streams/fan.hpp"

#include <ranges>

namespace weir::tck {
namespace {

using namespace std::chrono_literals;

constexpr std::identity same;

numbers up_to(number count) {
  return range(0, count);
}

steps limit(number count) {
  return take(static_cast<std::size_t>(count));
}

bool always(number /*each*/) {
  return true;
}

number parity(number each) {
  return each % 2;
}

numbers alone(number each) {
  return range(each, each + 1);
}

task<number> after_a_turn(number each) {
  co_await yield();
  co_return each;
}

generator<number> count_to(number count) {
  for (number each = 0; each < count; ++each) {
    co_yield co_await after_a_turn(each);
  }
}

numbers generated(number count) {
  return from_generator([count] { return count_to(count); });
}

numbers recovered(number count) {
  return broken() | recover_with([count](const error&) { return up_to(count); });
}

numbers latest(number count) {
  return combine_latest(alone(0), up_to(count)) | map([](auto both) { return std::get<1>(both); });
}

steps with_source(numbers (*combine)(numbers)) {
  return operation{combine};
}

steps through_processor() {
  return from_processor([] { return to_processor<number>(this_actor(), map(same)); });
}

} // namespace

std::vector<subject> cold_subjects() {
  const sink<number> drain = ignore();
  return {
      as_source("range", up_to),
      as_source("from", [](number n) { return from(std::views::iota(number{0}, n)); }),
      as_source("generate", [](number n) { return generate([] { return number{1}; }) | limit(n); }),
      as_source("defer", [](number n) { return defer([n] { return up_to(n); }); }),
      as_source("from_generator", generated),
      as_source("ticks", [](number n) { return ticks(1ms) | map(parity) | limit(n); }),
      as_source("recover_with", recovered),
      as_source("concat", [](number n) { return concat(up_to(n / 2), up_to(n - n / 2)); }),
      unordered(as_source("merge", [](number n) { return merge(up_to(n / 2), up_to(n - n / 2)); })),
      as_source("combine_latest", latest),
      as_source("switch_map", [](number n) { return alone(n) | switch_map(up_to); }),

      as_operator("scan", scan(number{0}, std::bit_xor{})),
      as_operator("chunk", chunk(2) | expand()),
      as_operator("retry", retry({.attempts = 3, .backoff = {}})),
      unordered(as_operator("map_async_unordered", map_async_unordered(4, after_a_turn))),
      unordered(as_operator("map_async_by_key", map_async_by_key(4, parity, after_a_turn))),
      unordered(as_operator("group_by", group_by(parity) | merge_map(2, same))),
      as_operator("coupled", with_source([](numbers in) -> numbers {
                    return ticks(1h) | coupled(ignore(), std::move(in));
                  })),

      as_identity("map", map(same)),
      as_identity("filter", filter(always)),
      as_identity("take_while", take_while(always) | drop(0)),
      as_identity("distinct_until_changed", distinct_until_changed()),
      as_identity("sliding", sliding(1) | expand()),
      as_identity("on_terminate", on_terminate([](const termination&) {})),
      as_identity("hop", hop()),
      as_identity("map_async", map_async(4, after_a_turn)),
      as_identity("concat_map", concat_map(alone)),
      as_identity("merge_map", merge_map(4, alone)),
      as_identity("buffer", buffer()),
      as_identity("delay", delay(1ms)),
      as_identity("throttle", throttle(1000, 10ms)),
      as_identity("chunk_within", chunk_within(1ms) | expand()),
      as_identity("timeout", timeout(1h)),
      as_identity("kill_switch", until(kill_switch{})),
      as_identity("also_to", also_to(drain)),
      as_identity("zip", with_source([](numbers in) -> numbers {
                    return zip_with(std::plus{}, std::move(in), generate([] { return 0; }));
                  })),
      as_identity("from_processor", through_processor()),

      as_sink("ignore", drain),
      as_sink("fold", fold(number{0}, std::bit_xor{})),
      as_sink("to_vector", to_vector()),
      as_sink("first", first()),
      as_sink("for_each", for_each(after_a_turn)),
      as_sink("broadcast", broadcast(drain, drain)),
      as_sink("balance", balance(drain, drain)),
      as_sink("partition", partition(parity, drain, drain)),
  };
}

} // namespace weir::tck
