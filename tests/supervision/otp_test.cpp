#include "stage.hpp"

#include <list>
#include <random>

namespace weir::test {
namespace {

enum class ending : std::uint8_t { normal, shutdown, crash };

void end(const worker_ref& child, ending how) {
  if (how == ending::crash) {
    child.tell(boom{});
  } else {
    child.tell(quit{how == ending::normal ? exit_reason{} : exit_reason::shutdown()});
  }
}

struct observation {
  strategy restarts;
  restart_type type_of_b;
  ending how_b_ends;
  const char* then;
  const char* at_shutdown;
};

// What OTP 29's supervisor did with a (permanent), b, c (permanent) and d (temporary).
constexpr observation observed_in_otp[] = {
    {one_for_one, permanent, ending::normal, "+b", "-d -c -b -a"},
    {one_for_one, permanent, ending::shutdown, "+b", "-d -c -b -a"},
    {one_for_one, permanent, ending::crash, "+b", "-d -c -b -a"},
    {one_for_one, transient, ending::normal, "", "-d -c -a"},
    {one_for_one, transient, ending::shutdown, "", "-d -c -a"},
    {one_for_one, transient, ending::crash, "+b", "-d -c -b -a"},
    {one_for_one, temporary, ending::normal, "", "-d -c -a"},
    {one_for_one, temporary, ending::shutdown, "", "-d -c -a"},
    {one_for_one, temporary, ending::crash, "", "-d -c -a"},
    {one_for_all, permanent, ending::normal, "-d -c -a +a +b +c", "-c -b -a"},
    {one_for_all, permanent, ending::shutdown, "-d -c -a +a +b +c", "-c -b -a"},
    {one_for_all, permanent, ending::crash, "-d -c -a +a +b +c", "-c -b -a"},
    {one_for_all, transient, ending::normal, "", "-d -c -a"},
    {one_for_all, transient, ending::shutdown, "", "-d -c -a"},
    {one_for_all, transient, ending::crash, "-d -c -a +a +b +c", "-c -b -a"},
    {one_for_all, temporary, ending::normal, "", "-d -c -a"},
    {one_for_all, temporary, ending::shutdown, "", "-d -c -a"},
    {one_for_all, temporary, ending::crash, "", "-d -c -a"},
    {rest_for_one, permanent, ending::normal, "-d -c +b +c", "-c -b -a"},
    {rest_for_one, permanent, ending::shutdown, "-d -c +b +c", "-c -b -a"},
    {rest_for_one, permanent, ending::crash, "-d -c +b +c", "-c -b -a"},
    {rest_for_one, transient, ending::normal, "", "-d -c -a"},
    {rest_for_one, transient, ending::shutdown, "", "-d -c -a"},
    {rest_for_one, transient, ending::crash, "-d -c +b +c", "-c -b -a"},
    {rest_for_one, temporary, ending::normal, "", "-d -c -a"},
    {rest_for_one, temporary, ending::shutdown, "", "-d -c -a"},
    {rest_for_one, temporary, ending::crash, "", "-d -c -a"},
};

TEST_CASE("children stop and start in the order that they do in OTP") {
  const auto row = GENERATE(Catch::Generators::range<std::size_t>(0, std::size(observed_in_otp)));
  CAPTURE(row);
  const observation& otp = observed_in_otp[row];
  stage w{row};
  const auto tree = w.top(otp.restarts);
  w.hire(tree, {.name = "a"});
  const auto b = w.hire(tree, {.name = "b", .restart = otp.type_of_b});
  w.hire(tree, {.name = "c"});
  w.hire(tree, {.name = "d", .restart = temporary});
  w.start(tree);

  end(b, otp.how_b_ends);
  CHECK(w.happened() == otp.then);
  tree.stop().get();
  CHECK(w.happened() == otp.at_shutdown);
}

TEST_CASE("a group restart takes in a finished child, as in OTP, but not one that was stopped") {
  stage w;
  const auto tree = w.top(GENERATE(one_for_all, rest_for_one));
  const auto a = w.hire(tree, {.name = "a"});
  const auto b = w.hire(tree, {.name = "b", .restart = transient});
  w.hire(tree, {.name = "c"});
  w.start(tree);

  b.tell(quit{});
  w.settle();
  a.tell(boom{});
  CHECK(w.happened() == "-c +a +b +c");

  tree.stop_child("b").get();
  a.tell(boom{});
  CHECK(w.happened() == "-b -c +a +c");
}

/// OTP's rules, with no actors and no time: every restart falls within one window.
class model {
public:
  struct node {
    std::string name;
    restart_type type = permanent;
    bool running = false;
    bool has_run = false;

    worker_ref actor{}; // Empty for a supervisor.
    int failing_starts = 0;

    strategy restarts = one_for_one;
    std::uint32_t limit = 0;
    std::uint32_t counted = 0;
    std::list<node> children{};
    node* parent = nullptr;
  };

  node top;
  script expected;

  bool start(node& one) {
    if (one.actor) {
      one.running = one.failing_starts == 0;
      one.failing_starts -= one.running ? 0 : 1;
      expected.write((one.running ? '+' : '!') + one.name);
    } else {
      one.counted = 0;
      one.running = true;
      if (!std::ranges::all_of(one.children, [this](node& child) { return start(child); })) {
        stop(one);
      }
    }
    one.has_run = one.has_run || one.running;
    return one.running;
  }

  void stop(node& one) {
    if (std::exchange(one.running, false) && one.actor) {
      expected.write('-' + one.name);
    }
    stop_from(one, one.children.begin());
  }

  void ended(node& one, bool failed) {
    one.running = false;
    if (one.parent == nullptr) {
      return;
    }
    node& boss = *one.parent;
    if (one.type == temporary) {
      boss.children.erase(place_of(one));
    } else if (one.type == permanent || failed) {
      restart(boss, one);
    }
  }

  void running_workers(node& below, std::vector<node*>& found) {
    for (node& child : below.children) {
      if (child.actor && child.running) {
        found.push_back(&child);
      }
      running_workers(child, found);
    }
  }

private:
  using place = std::list<node>::iterator;

  static place place_of(node& one) {
    return std::ranges::find(one.parent->children, one.name, &node::name);
  }

  void stop_from(node& boss, place first) {
    const auto count = std::distance(first, boss.children.end());
    auto each = boss.children.end();
    for (auto left = count; left > 0; --left) {
      stop(*--each);
      if (each->type == temporary && each->has_run) {
        each = boss.children.erase(each);
      }
    }
  }

  void restart(node& boss, node& one) {
    if (++boss.counted > boss.limit) {
      stop(boss);
      ended(boss, true);
      return;
    }
    const auto first = [&] {
      return boss.restarts == one_for_all ? boss.children.begin() : place_of(one);
    };
    if (boss.restarts != one_for_one) {
      stop_from(boss, first());
    }
    const place last = boss.restarts == one_for_one ? std::next(first()) : boss.children.end();
    const place failed = std::find_if(first(), last, [this](node& each) { return !start(each); });
    if (failed != last) {
      ended(*failed, true);
    }
  }
};

/// A random tree, built both for real and in the model.
class twin_trees {
public:
  explicit twin_trees(std::uint64_t seed) : w_{seed}, dice_{seed} {
    choose_policy(model_.top);
    tree_ = w_.top(model_.top.restarts, {.restarts = model_.top.limit});
    gave_up_ = tree_->stopped();
    populate(*tree_, model_.top, 2);
    tree_->start().get();
    model_.start(model_.top);
    compare();
  }

  /// Ends a running worker, perhaps with a failed start to come. False if there is none.
  bool disturb() {
    std::vector<model::node*> running;
    model_.running_workers(model_.top, running);
    if (running.empty()) {
      return false;
    }
    if (roll(4) == 0) {
      model::node& unlucky = *running[roll(running.size())];
      w_.habits_of[unlucky.name].failing_starts = ++unlucky.failing_starts;
    }
    model::node& victim = *running[roll(running.size())];
    const auto how = roll(2) == 0 ? ending::crash : static_cast<ending>(roll(2));
    end(victim.actor, how);
    model_.ended(victim, how == ending::crash);
    compare();
    REQUIRE(gave_up_->ready() == !model_.top.running);
    return true;
  }

  void stop() {
    tree_->stop().get();
    model_.stop(model_.top);
    compare();
  }

private:
  std::size_t roll(std::size_t sides) { return dice_() % sides; }

  void choose_policy(model::node& boss) {
    boss.restarts = std::array{one_for_one, one_for_all, rest_for_one}[roll(3)];
    boss.limit = static_cast<std::uint32_t>(roll(boss.parent == nullptr ? 12 : 4));
  }

  void populate(const supervisor& tree, model::node& boss, int levels_below) {
    for (std::size_t left = 1 + roll(4); left > 0; --left) {
      model::node& child = boss.children.emplace_back();
      child.name = 'n' + std::to_string(++named_);
      child.type = std::array{permanent, permanent, transient, temporary}[roll(4)];
      child.parent = &boss;
      const child_options options{.name = child.name, .restart = child.type};
      if (levels_below > 0 && roll(3) == 0) {
        choose_policy(child);
        populate(tree.subtree(options, child.restarts, {.restarts = child.limit}), child,
                 levels_below - 1);
      } else {
        child.actor = w_.hire(tree, options);
      }
    }
  }

  void compare() { REQUIRE(w_.happened() == std::exchange(model_.expected.journal, {})); }

  stage w_;
  std::mt19937_64 dice_;
  model model_;
  std::optional<supervisor> tree_;
  std::optional<future<exit_reason>> gave_up_;
  int named_ = 0;
};

TEST_CASE("random trees under random crashes follow OTP's rules") {
  for (std::uint64_t seed = 1; seed <= 500; ++seed) {
    CAPTURE(seed);
    twin_trees trees{seed};
    for (int left = 20; left > 0 && trees.disturb(); --left) {
    }
    trees.stop();
  }
}

} // namespace
} // namespace weir::test
