#include "history.hpp"
#include "support/catch.hpp"

namespace chaos {

using namespace std::chrono_literals;
using Catch::Matchers::ContainsSubstring;

TEST_CASE("the judge passes a sound history, and finds each kind of flaw in it") {
  std::vector<entry> history{
      {entry::acted, "a", "x", 1, "-", 0, 1s},   {entry::killed, "a", "-", 0, "-", 0, 2s},
      {entry::calm, "-", "-", 0, "-", 0, 3s},    {entry::asked, "b", "x", 0, "-", 1, 4s},
      {entry::handled, "b", "x", 2, "b", 1, 7s}, {entry::answered, "b", "x", 0, "-", 1, 8s},
      {entry::ended, "-", "-", 0, "-", 0, 60s}};
  REQUIRE(judge(history).violations.empty());
  REQUIRE(judge(history).failover_seconds_max == 5);

  const auto [flaw, name] = GENERATE(table<entry, const char*>({
      {entry{entry::acted, "a", "x", 1}, "after its successor"},
      {entry{entry::acted, "c", "x", 2}, "one token"},
      {entry{entry::handled, "b", "x", 2, "b", 1}, "twice"},
      {entry{entry::answered, "b", "x", 0, "-", 2}, "never handled"},
      {entry{entry::asked, "b", "x", 0, "-", 2, 9s}, "never ended"},
      {entry{entry::acted, "b", "y", 1}, "did not answer"},
  }));
  history.insert(history.end() - 1, flaw);
  REQUIRE_THAT(judge(history).violations.at(0), ContainsSubstring(name));
}

} // namespace chaos
