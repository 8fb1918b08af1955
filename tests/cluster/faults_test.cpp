#include "stage.hpp"

#include <random>

namespace cast {
namespace {

/// Passes each call on, and counts calls and the records that come back.
class spy : public weir::registry {
public:
  spy(std::unique_ptr<registry> real, std::uint64_t& traffic)
      : real_{std::move(real)}, traffic_{traffic} {}

  weir::task<granted> grant(weir::duration ttl) override { return counted().grant(ttl); }
  weir::task<bool> renew(std::uint64_t lease) override { return counted().renew(lease); }
  weir::task<> revoke(std::uint64_t lease) override { return counted().revoke(lease); }
  weir::task<bool> compare_and_set(record wanted) override {
    return counted().compare_and_set(std::move(wanted));
  }
  weir::task<changes> next_changes() override {
    changes news = co_await counted().next_changes();
    traffic_ += news.records.size();
    co_return news;
  }

private:
  registry& counted() {
    ++traffic_;
    return *real_;
  }

  std::unique_ptr<registry> real_;
  std::uint64_t& traffic_;
};

/// The planted bug: a renewal that gets no answer in time counts as done.
class optimist final : public spy {
public:
  using spy::spy;

  weir::task<bool> renew(std::uint64_t lease) override {
    co_return (co_await weir::attempt(weir::timeout(1s, spy::renew(lease)))).value_or(true);
  }
};

/// Stashes its messages for a second at a time, so that each move finds some.
class laggard {
public:
  using protocol = counter::protocol;

  laggard(weir::context& ctx, ledger* book) : ctx_{ctx}, book_{*book} {
    ctx.every(1s, [this] {
      stashing_ = !stashing_;
      ctx_.unstash();
    });
  }

  void on(Add added) {
    if (stashing_) {
      ctx_.stash(std::move(added));
    } else if (!book_.unstashed.emplace(added.sender(), added.number()).second) {
      book_.violations.emplace_back("a stashed message was handled twice");
    }
  }

  void on(Query asked, weir::promise<Tally> reply) {
    stashing_ ? ctx_.stash(std::move(asked), std::move(reply)) : void(reply.set({}));
  }

private:
  weir::context& ctx_;
  ledger& book_;
  bool stashing_ = true;
};

/// Tells and asks all the time. Its asks have no deadline, so only the cluster can end them.
class client {
public:
  using protocol = weir::protocol<int(int)>;

  client(weir::context& ctx, member from, counter_ref slow, std::string name)
      : ctx_{ctx}, from_{std::move(from)}, slow_{std::move(slow)}, name_{std::move(name)} {
    ctx.every(150ms, [this] { send(); }, "load");
  }

  /// Stops the load, and gives the number of asks that have not ended.
  int on(int /*asked*/) {
    ctx_.cancel("load");
    return open_;
  }

private:
  void send() {
    const std::uint64_t choice = weir::random() % 10;
    const counter_ref target = choice == 9   ? slow_
                               : choice == 8 ? from_.boss
                                             : from_.counters.ref(std::to_string(choice));
    target.tell(add(name_, ++sent_));
    ctx_.launch(ask(target));
  }

  weir::task<> ask(counter_ref target) {
    ++open_;
    static_cast<void>(co_await target.try_ask(taking(weir::random() % 4 * 20ms), weir::forever));
    --open_;
  }

  weir::context& ctx_;
  member from_;
  counter_ref slow_;
  std::string name_;
  std::uint64_t sent_ = 0;
  int open_ = 0;
};

/// A stretch of random faults under load, and then calm.
class storm {
public:
  explicit storm(stage& on) : s_{on}, dice_{on.world.seed()} {
    s_.placement.shards = 8;
    s_.placement.idle_after = 1s;
    std::ranges::for_each(names_, [this](const std::string& each) { start(each); });
    s_.world.advance(6s);
    for (int faults = 0; faults < 12; ++faults) {
      strike(any(), any());
      s_.world.advance(dice_() % 2 == 0 ? dice_() % 8000 * 1ms : dice_() % 20'000 * 1us);
    }
    s_.net.heal();
    std::ranges::for_each(names_, [this](const std::string& each) { revive(each); });
    s_.world.advance(20s);
  }

  void require_convergence() {
    for (const auto& [name, each] : clients_) {
      each.tell(0);
    }
    s_.world.advance(2s);
    for (const std::string& name : names_) {
      INFO(name);
      REQUIRE(clients_.at(name).ask(0).get() == 0);
      REQUIRE(s_[name].cluster.ready());
      REQUIRE(s_[name].cluster.members().size() == names_.size());
      REQUIRE(s_[name].cluster.shards().size() == 10);
      REQUIRE(s_[name].boss.try_ask(Query{}, 1s).get());
      for (int each = 0; each < 8; ++each) {
        REQUIRE(s_[name].counters.ref(std::to_string(each)).try_ask(Query{}, 1s).get());
      }
    }
    REQUIRE(s_.book.handled > 100);
  }

private:
  const std::string& any() { return names_[dice_() % names_.size()]; }

  void start(const std::string& name) {
    const member& started = s_.start(name);
    const counter_ref slow =
        started.cluster.singleton<laggard>({.name = "laggard", .role = "worker"}, &s_.book);
    clients_[name] = started.host.ctx.spawn<client>(started, slow, name + std::to_string(++runs_));
  }

  void revive(const std::string& name) {
    s_.members.contains(name) ? s_.resume(name) : start(name);
  }

  void strike(const std::string& one, const std::string& other) {
    if (!s_.members.contains(one) || s_.book.frozen.contains(one)) {
      revive(one);
      return;
    }
    const weir::test::host victim = s_[one].host;
    const weir::test::host second = s_.members.contains(other) ? s_[other].host : victim;
    switch (dice_() % 9) {
    case 0:
      s_.crash(one);
      break;
    case 1:
      s_.terminate(one);
      break;
    case 2:
      s_.pause(one);
      break;
    case 3:
      s_.isolate(one);
      break;
    case 4:
      s_.net.partition(victim, second);
      break;
    case 5:
      s_.net.partition_one_way(victim, second);
      break;
    case 6:
      s_.net.break_link(victim, second);
      break;
    case 7:
      victim.machine.set_clock_rate(0.95 + static_cast<double>(dice_() % 101) / 1000);
      break;
    default:
      s_.net.heal();
    }
  }

  stage& s_;
  std::mt19937_64 dice_;
  const strings names_{"seed", "a", "b", "c", "d"};
  std::map<std::string, weir::ref<client::protocol>> clients_;
  int runs_ = 0;
};

void weather_storms(std::uint64_t seeds) {
  on_stage([](stage& s) { storm{s}.require_convergence(); }, seeds);
}

} // namespace

TEST_CASE("under any faults there is one owner, tokens rise, asks end, and the cluster converges") {
  weather_storms(SEEDS);
}

TEST_CASE("the same holds for 10,000 seeds", "[.long]") {
  weather_storms(10'000);
}

TEST_CASE("the checker catches a member that trusts a lease which it could not renew") {
  std::uint64_t traffic = 0;
  int caught = 0;
  weir::test::explore(10, [&](weir::test::world& world) {
    stage s{world};
    s.wrap = [&](auto real) { return std::make_unique<optimist>(std::move(real), traffic); };
    const storm passed{s};
    caught += s.book.violations.empty() ? 0 : 1;
  });
  REQUIRE(caught > 0);
}

TEST_CASE("many members converge, and the registry's traffic is linear in their number") {
  const auto traffic_with = [](std::size_t size) {
    std::uint64_t traffic = 0;
    std::array<std::uint64_t, 2> at_rest_and_for_a_loss{};
    on_stage(
        [&](stage& s) {
          s.wrap = [&](auto real) { return std::make_unique<spy>(std::move(real), traffic); };
          s.placement.shards = 64;
          s.start("seed");
          for (std::size_t each = 1; each < size; ++each) {
            s.start("m" + std::to_string(each));
          }
          s.world.advance(8s);
          traffic = 0;
          s.world.advance(6s);
          at_rest_and_for_a_loss[0] = std::exchange(traffic, 0);
          s.crash(s.query("x").host());
          s.world.advance(6s);
          at_rest_and_for_a_loss[1] = traffic;
          for (const auto& [name, each] : s.members) {
            REQUIRE(each.cluster.members().size() == size - 1);
            REQUIRE(each.cluster.shards().size() == 65);
            REQUIRE(each.counters.ref("x").try_ask(Query{}).get());
          }
        },
        1);
    return at_rest_and_for_a_loss;
  };
  const auto small = traffic_with(MEMBERS / 10);
  const auto large = traffic_with(MEMBERS);
  CAPTURE(small, large);
  REQUIRE(large[0] <= small[0] * 10);
  // Each of those that are left hears of the loss.
  REQUIRE(large[1] / (MEMBERS - 1) <= small[1] / (MEMBERS / 10 - 1));
}

} // namespace cast
