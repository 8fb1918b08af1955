#include "common.hpp"

namespace {

enum class fault : std::uint8_t { oversends, ignores_stop, never_wakes, hides_errors, leaks };

struct faulty_stage {
  using value_type = int;

  weir::progress pull(std::size_t demand, const int_emit& emit) {
    const auto pass_on = [&](token element) {
      if (kind == fault::leaks) {
        leaked->emplace_back(int{element});
      }
      return emit(element) || kind == fault::ignores_stop;
    };
    if (kind == fault::hides_errors) {
      return weir::try_pull(upstream, demand, pass_on).value_or(weir::progress::done);
    }
    const auto state = upstream.pull(kind == fault::oversends ? SIZE_MAX : demand, pass_on);
    return kind == fault::never_wakes && state == weir::progress::ready ? weir::progress::waiting
                                                                        : state;
  }

  scripted_stage<token> upstream;
  fault kind;
  std::vector<token>* leaked;
};

std::string verdict_on(fault kind) {
  std::vector<token> leaked;
  const auto faulty = weir::stage_operation([&](scripted_stage<token> upstream, weir::run_scope&) {
    return faulty_stage{std::move(upstream), kind, &leaked};
  });
  return broken_rule(opener_of<token>(faulty), {one_to_ten});
}

} // namespace

TEST_CASE("the harness catches an operator that breaks a rule") {
  using Catch::Matchers::ContainsSubstring;
  CHECK_THAT(verdict_on(fault::oversends), ContainsSubstring("more than was asked for"));
  CHECK_THAT(verdict_on(fault::ignores_stop), ContainsSubstring("after emit had returned false"));
  CHECK_THAT(verdict_on(fault::never_wakes), ContainsSubstring("nothing wakes it"));
  CHECK_THAT(verdict_on(fault::hides_errors), ContainsSubstring("lost the failure"));
  CHECK_THAT(verdict_on(fault::leaks), ContainsSubstring("not destroyed exactly once"));
}
