#include "support/stream_rules.hpp"
#include "weir/streams.hpp"
#include "weir/testkit.hpp"
using namespace weir::test;
TEST_CASE("first") {
  check_rules<token>(weir::take(3), {.expected = {1, 2, 3}, .ends_early = true});
  check_rules<token>(weir::hop(), {.expected = {1, 2, 3}, .input={1,2,3}});
  check_rules(weir::flow<int,int>{weir::filter([](int x) { return tripwire(x) > 8; })}, {{9, 10}});
  check_rules<token>(weir::merge_map(2,[](int x){return weir::values(tripwire(x),-x);}), {.expected = {1,-1,2,-2,3,-3}, .input={1,2,3}, .ordered=false,.drops_on_error=true});
  check_source_rules(weir::iterate(1,[](int x){return x+1;})|weir::take(2), {{1,2}});
  check_source_rules(weir::defer([]{return weir::empty<int>();}), {});
  world w;
  CHECK(w.run(weir::range(0,5)|weir::count())==5);
  CHECK_THROWS(w.run(weir::failed<int>(std::runtime_error{"x"})|weir::for_each([](int){})));
}
