#include "support/catch.hpp"

#include "weir/streams/sinks.hpp"
#include "weir/streams/sources.hpp"
#include "weir/supervision/supervisor.hpp"
#include "weir/testkit.hpp"

TEST_CASE("a stream that is a child runs afresh when it fails, and finishes when it completes") {
  weir::test::world world;
  std::vector<int> seen;
  const auto take = [&](int each) {
    seen.push_back(each);
    if (seen.size() == 2) {
      throw std::runtime_error{"once"};
    }
  };
  const weir::supervisor tree{world.root()};
  const auto stream = tree.child(
      {.restart = weir::transient},
      weir::task_child([&](weir::context&) { return weir::range(0, 3) | weir::for_each(take); }));
  tree.start().get();

  CHECK(stream.stopped().get().normal());
  CHECK(seen == std::vector{0, 1, 0, 1, 2});
  CHECK(tree.children().get().at(0).restarts == 1);
}
