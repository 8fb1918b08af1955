#include "common.hpp"

#include <random>
#include <set>

namespace {

/// A stream as plain data: its elements, and whether a failure follows them.
struct plain {
  ints values;
  bool fails = false;
};

/// An operator, and what it does to plain data.
struct modelled {
  std::string name;
  weir::flow<int, int> real;
  std::function<void(plain&)> model;
};

constexpr auto scramble = [](int x) { return (x * 7 + 3) % 101; };
constexpr auto is_odd = [](int x) { return x % 2 == 1; };
constexpr auto add_mod = [](int a, int b) { return (a + b) % 101; };
constexpr auto repeated = [](int x) { return ints(static_cast<std::size_t>(x % 3), x); };

void unchanged(plain& /*stream*/) {
}

void scramble_all(plain& stream) {
  std::transform(stream.values.begin(), stream.values.end(), stream.values.begin(), scramble);
}

void keep_odd(plain& stream) {
  std::erase_if(stream.values, std::not_fn(is_odd));
}

void repeat_all(plain& stream) {
  for (const int each : std::exchange(stream.values, {})) {
    stream.values.insert(stream.values.end(), repeated(each).size(), each);
  }
}

void keep_first(plain& stream, std::size_t count) {
  if (stream.values.size() >= count) {
    stream.values.resize(count);
    stream.fails = false;
  }
}

void sum_chunks(plain& stream, std::size_t size) {
  std::size_t index = 0;
  for (const int each : std::exchange(stream.values, {})) {
    int& sum = index++ % size == 0 ? stream.values.emplace_back() : stream.values.back();
    sum = add_mod(sum, each);
  }
}

void running_sums(plain& stream) {
  std::partial_sum(stream.values.begin(), stream.values.end(), stream.values.begin(), add_mod);
}

std::vector<modelled> operators_of_size(std::size_t n) {
  const auto sum = [](const ints& all) {
    return std::accumulate(all.begin(), all.end(), 0, add_mod);
  };
  return {
      {"map", weir::map(scramble), scramble_all},
      {"filter", weir::filter(is_odd), keep_odd},
      {"expand", weir::expand(repeated), repeat_all},
      {"concat_map", weir::concat_map([](int x) { return weir::from(repeated(x)); }), repeat_all},
      {"scan", weir::scan(0, add_mod), running_sums},
      {"take", weir::take(20 * n), [n](plain& s) { keep_first(s, 20 * n); }},
      {"drop", weir::drop(n),
       [n](plain& s) { std::erase_if(s.values, [&, at = 0U](int) mutable { return at++ < n; }); }},
      {"take_while", weir::take_while([](int x) { return x != 100; }),
       [](plain& s) {
         const auto end = std::find(s.values.begin(), s.values.end(), 100);
         s = {{s.values.begin(), end}, s.fails && end == s.values.end()};
       }},
      {"distinct", weir::distinct(),
       [](plain& s) {
         std::set<int> seen;
         std::erase_if(s.values, [&](int x) { return !seen.insert(x).second; });
       }},
      {"chunk", weir::chunk(n) | weir::map(sum), [n](plain& s) { sum_chunks(s, n); }},
      {"map_async", weir::map_async(n, [](int x) { return after(x % 3, scramble(x)); }),
       scramble_all},
      {"recover", weir::recover([](const weir::error&) { return 5; }),
       [](plain& s) { s.values.insert(s.values.end(), std::exchange(s.fails, false), 5); }},
      {"buffer", weir::buffer({.elements = n}), unchanged},
      {"delay", weir::delay(1ms, {.elements = n}), unchanged},
      {"throttle", weir::throttle(n, 1ms), unchanged},
      {"fused short",
       weir::map(scramble) | weir::filter(is_odd) | weir::expand(repeated) | weir::take(9 * n),
       [n](plain& s) { scramble_all(s), keep_odd(s), repeat_all(s), keep_first(s, 9 * n); }},
      {"fused long",
       weir::expand(repeated) | weir::chunk(n) | weir::map(sum) | weir::buffer({.elements = n})
           | weir::map_async(n, scramble) | weir::scan(0, add_mod),
       [n](plain& s) { repeat_all(s), sum_chunks(s, n), scramble_all(s), running_sums(s); }},
  };
}

/// Builds a random pipeline and its model, and says what it built.
std::string build(std::uint64_t seed, weir::source<int>& real, plain& model) {
  std::mt19937_64 dice{seed};
  model = {ints(dice() % 300), dice() % 3 == 0};
  std::generate(model.values.begin(), model.values.end(), [&] { return dice() % 101; });
  real = weir::from(model.values);
  real = model.fails ? then_failing(real) : real;
  std::string names;
  for (auto left = dice() % 7; left > 0; --left) {
    const auto choices = operators_of_size(1 + dice() % 5);
    const modelled& next = choices[dice() % choices.size()];
    real = real | next.real;
    next.model(model);
    names += " | " + next.name;
    if (dice() % 3 == 0) {
      real = real | weir::hop();
      names += " | hop";
    }
  }
  return names;
}

void check_against_model(weir::system& actors, std::uint64_t seed) {
  weir::source<int> real = weir::empty<int>();
  plain model;
  const std::string names = build(seed, real, model);
  INFO("seed " << seed << names);
  if (model.fails) {
    model.values.push_back(-1);
  }
  const auto mark_failure = weir::recover(
      [](const weir::error& cause) { return cause.code() == weir::errc::io ? -1 : -2; });
  REQUIRE(collect(actors, real | mark_failure) == model.values);
}

} // namespace

TEST_CASE("random pipelines, fused and with hops, agree with a plain model") {
  for (std::uint64_t seed = 1; seed <= 500; ++seed) {
    world actors{seed};
    check_against_model(actors, seed);
  }
}

TEST_CASE("random pipelines agree with the model on real threads") {
  weir::system actors{{.workers = 4}};
  for (std::uint64_t seed = 1; seed <= 40; ++seed) {
    check_against_model(actors, seed);
  }
}
