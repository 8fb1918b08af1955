#pragma once

#include "support/catch.hpp"
#include "support/stream_trial.hpp"

namespace weir::test {

/// Takes an operator through every rule of the stage protocol: each pattern of demand and of
/// `emit` returning false, with an upstream that is quick and one that waits; then an empty
/// upstream, and a cancel, a failure and a throw at each point.
///
///     check_rules(weir::take(3), {.expected = {1, 2, 3}, .ends_early = true});
///     check_rules<token>(weir::filter([](int x) { return tripwire(x) > 8; }), {{9, 10}});
///
/// The operator is fed `Element`s, and must give something that converts to `int`. With a `token`,
/// each must also be destroyed exactly once. Pass the operator itself where you can: a
/// `flow<int, int>` works, but its erasure evens out the demand that its stages see.
template <class Element = int, class Operation>
void check_rules(const Operation& tested, const stream_rules& rules) {
  const std::string broken = broken_rule(opener_of<Element>(tested), rules);
  CHECK(broken == "");
}

/// The same for a source, which has no upstream to vary.
template <source_like Source>
void check_source_rules(const Source& tested, stream_rules rules) {
  rules.has_upstream = false;
  check_rules([&](const auto& /*upstream*/) { return tested; }, rules);
}

} // namespace weir::test
