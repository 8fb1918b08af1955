#include "support/stream_trial.hpp"

#include <algorithm>
#include <array>

namespace weir::test {
namespace {

constexpr std::array pattern_names{"demand of 1",          "random demand",     "unbounded demand",
                                   "emit returning false", "some demands of 0", "a slow consumer"};

std::string text_of(const std::vector<int>& numbers) {
  std::string text;
  for (const int each : numbers) {
    text += (text.empty() ? "" : " ") + std::to_string(each);
  }
  return "[" + text + "]";
}

std::string text_of(const trial& plan) {
  const auto point = [](const char* what, std::size_t at) {
    return at == trial::nowhere ? "" : what + std::to_string(at);
  };
  return text_of(plan.input) + ", " + pattern_names.at(static_cast<std::size_t>(plan.demand))
         + (plan.upstream_waits ? ", an upstream that waits" : "")
         + point(", a failure at ", plan.fail_at) + point(", a stall at ", plan.stall_at)
         + point(", a cancel at pull ", plan.cancel_at)
         + point(", emit throwing at ", plan.throw_at)
         + point(", a callback throwing at ", plan.trip_at);
}

/// Runs the trials that vary one base trial, and throws the first rule that is broken.
class examiner {
public:
  examiner(const stage_opener& open, const stream_rules& rules, trial base, std::uint64_t seed)
      : open_{open}, rules_{rules}, base_{std::move(base)}, actors_{seed} {}

  void examine() {
    run(base_);
    expect_whole(rules_.expected);
    const trial_outcome whole = outcome_;
    for (std::size_t at = 0; at < whole.pulls; ++at) {
      run_with(&trial::cancel_at, at);
      expect(outcome_.failure.empty() && is_start_of(rules_.expected), "it gave the wrong start");
    }
    for (std::size_t at = 0; at < whole.output.size(); ++at) {
      run_with(&trial::throw_at, at);
      expect(outcome_.failure == "emit" || (rules_.lossy && outcome_.output.size() <= at),
             "it did not let downstream's exception through");
    }
    for (std::size_t at = 0; at < whole.tripwires; ++at) {
      run_with(&trial::trip_at, at);
      if (outcome_.tripwires > at) {
        expect_failure("tripwire");
      }
    }
    if (rules_.has_upstream) {
      examine_failures();
      trial nothing = base_;
      nothing.input.clear();
      run(nothing);
      expect_whole(rules_.when_empty);
    }
  }

private:
  void examine_failures() {
    for (std::size_t at = 0; at <= base_.input.size(); ++at) {
      std::size_t due = 0;
      if (!rules_.drops_on_error && !rules_.lossy) {
        run_with(&trial::stall_at, at);
        due = outcome_.output.size();
      }
      run_with(&trial::fail_at, at);
      expect_failure("upstream");
      expect(outcome_.output.size() >= due, "the failure overtook elements");
    }
  }

  void run(trial plan) {
    plan_ = std::move(plan);
    outcome_ = run_trial(actors_, open_, plan_);
    expect(outcome_.broken.empty(), outcome_.broken);
  }

  void run_with(std::size_t trial::* point, std::size_t at) {
    trial plan = base_;
    plan.*point = at;
    run(plan);
  }

  [[nodiscard]] bool is_start_of(std::vector<int> whole) const {
    std::vector<int> given = outcome_.output;
    if (!rules_.ordered) {
      std::sort(given.begin(), given.end());
      std::sort(whole.begin(), whole.end());
    }
    auto next = whole.begin();
    return std::all_of(given.begin(), given.end(), [&](int each) {
      if (rules_.lossy || !rules_.ordered) {
        next = std::find(next, whole.end(), each);
      }
      if (next == whole.end()) {
        return false;
      }
      return *next++ == each;
    });
  }

  void expect_whole(const std::vector<int>& whole) const {
    expect(outcome_.failure.empty() && is_start_of(whole)
               && (rules_.lossy || outcome_.output.size() == whole.size()),
           "it should give " + text_of(whole));
  }

  void expect_failure(const std::string& cause) const {
    if (outcome_.failure.empty() && rules_.ends_early) {
      expect_whole(rules_.expected);
    } else if (!rules_.absorbs_errors) {
      expect(outcome_.failure.find(cause) != std::string::npos, "it lost the failure");
      expect(is_start_of(rules_.expected), "it gave wrong elements before the failure");
    }
  }

  void expect(bool kept, const std::string& otherwise) const {
    if (!kept) {
      throw std::logic_error{otherwise + ": given " + text_of(plan_) + ", it gave "
                             + text_of(outcome_.output) + " " + outcome_.failure};
    }
  }

  const stage_opener& open_;
  const stream_rules& rules_;
  trial base_;
  world actors_; // Shared by the trials, since making one costs far more than a trial.
  trial plan_;
  trial_outcome outcome_;
};

} // namespace

std::string broken_rule(const stage_opener& open, const stream_rules& rules) {
  try {
    for (std::size_t each = 0; each < 2 * pattern_names.size(); ++each) {
      const trial base{.input = rules.input,
                       .demand = static_cast<demand_pattern>(each / 2),
                       .upstream_waits = each % 2 == 1};
      examiner{open, rules, base, each + 1}.examine();
    }
    return "";
  } catch (const std::logic_error& broken) {
    return broken.what();
  }
}

} // namespace weir::test
