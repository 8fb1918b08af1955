#pragma once

#include "cast.hpp"
#include "support/catch.hpp"

#include "weir/testkit/network.hpp"
#include "weir/testkit/probe.hpp"

namespace cast {

using Catch::Matchers::ContainsSubstring;
using weir::errc;

/// Two nodes. `there` has `offer_all`, and a clerk exposed as "clerk".
struct trial {
  trial(weir::test::world& inside, weir::node_options given)
      : world{inside}, options{std::move(given)} {}

  /// Starts `there`, again if it has gone.
  weir::test::host start_there() {
    weir::test::host made = net.start("there", options);
    offer_all(made.node);
    desk = hire(made.ctx, made.node);
    made.node.expose("clerk", desk);
    return made;
  }

  clerk_ref find(std::string name = "clerk") {
    return world.run(far.find<clerk::protocol>(std::move(name)));
  }

  values all_of(const numbers& stream) {
    values got;
    world.run(gather(stream, got));
    return got;
  }

  weir::test::world& world;
  weir::node_options options;
  weir::test::network net{world};
  clerk_ref desk; ///< As `there` knows it.
  weir::test::host here = net.start("here", options);
  weir::test::host there = start_there();
  weir::peer far = here.node.peer("there:7400");
};

/// Runs `test` on several seeds. Each world must then shut down in time.
inline void on_two_nodes(const std::function<void(trial&)>& test,
                         const weir::node_options& options = {}, std::uint64_t seeds = 4) {
  weir::test::explore(seeds, [&](weir::test::world& world) {
    trial nodes{world, options};
    test(nodes);
    REQUIRE(world.shutdown().missed.empty());
  });
}

inline weir::error failure_of(const std::function<void()>& action) {
  const auto failure = weir::detail::guarded(action);
  REQUIRE(failure);
  return failure.value();
}

template <class Future>
auto result_of(Future& awaited) {
  return awaited.get();
}

inline values recalled(const clerk_ref& actor) {
  const Numbers seen = actor.ask(Recall{}, 1h).get();
  return {seen.values().begin(), seen.values().end()};
}

inline values collected(weir::test::probe<Number>& inbox, weir::duration length) {
  values got;
  for (const Number& each : inbox.collect(length)) {
    got.push_back(each.value());
  }
  return got;
}

/// More than a mailbox and a channel's window hold together.
inline constexpr std::int64_t flood = 11'000;

inline void tell_up_to(const clerk_ref& actor, std::int64_t count) {
  for (const std::int64_t each : up_to(count)) {
    actor.tell(number(each));
  }
}

} // namespace cast

#define CODE_OF(...) cast::failure_of([&] { static_cast<void>(__VA_ARGS__); }).code()
