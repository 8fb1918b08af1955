#include "stage.hpp"

namespace cast {
namespace {

/// Sends to 20 entities and the singleton each millisecond, and asks each time too.
weir::task<> keep_sending(member from, std::uint64_t rounds) {
  for (std::uint64_t number = 1; number <= rounds; ++number) {
    for (int each = 0; each < 20; ++each) {
      from.counters.ref(std::to_string(each)).tell(add(from.host.name, number));
    }
    from.boss.tell(add(from.host.name, number));
    co_await from.counters.ref(std::to_string(number % 20)).ask(Query{});
    co_await weir::sleep(1ms);
  }
}

struct sender {
  using protocol = weir::protocol<void(std::uint64_t)>;
  weir::task<> on(std::uint64_t rounds) const { return keep_sending(from, rounds); }

  member from;
};

/// Sets every message aside on the host "a". Elsewhere it counts them, and checks their order.
struct procrastinator {
  using protocol = counter::protocol;

  procrastinator(weir::context& own, std::string name) : ctx{own} {
    tally.set_host(std::move(name));
  }

  void on(Add added) {
    if (tally.host() == "a") {
      ctx.stash(std::move(added));
    } else if (added.number() == ++last_from[added.sender()]) {
      tally.set_count(tally.count() + 1);
    }
  }

  void on(Query asked, weir::promise<Tally> reply) {
    tally.host() == "a" ? ctx.stash(std::move(asked), std::move(reply)) : void(reply.set(tally));
  }

  weir::context& ctx;
  Tally tally;
  std::map<std::string, std::uint64_t> last_from;
};

/// The entities "0" to "7" each tell and ask one of "leaf0" to "leaf7", for each message and as
/// they stop.
struct neighbour {
  using protocol = counter::protocol;

  struct street {
    std::map<std::string, weir::entities<protocol>> seen_from;
    std::uint64_t tells = 0;
    std::uint64_t stops = 0;
    strings failures;
  };

  neighbour(const weir::ownership& owned, street* shared, std::string name)
      : id{owned.id}, all{*shared}, host{std::move(name)} {}

  weir::task<> on(const Add& /*added*/) {
    if (id.starts_with("leaf")) {
      ++all.tells;
    } else {
      co_await weir::sleep(10ms);
      co_await visit();
    }
  }

  [[nodiscard]] Tally on(const Query& /*asked*/) const {
    Tally tally;
    tally.set_count(all.tells);
    return tally;
  }

  weir::task<> on_stop() {
    if (!id.starts_with("leaf")) {
      co_await visit();
      ++all.stops;
    }
  }

  weir::task<> visit() {
    const counter_ref leaf = all.seen_from.at(host).ref("leaf" + id);
    const std::uint64_t before = all.tells;
    leaf.tell(Add{});
    if (const auto answer = co_await leaf.try_ask(Query{}); !answer || answer->count() == before) {
      all.failures.emplace_back(answer ? "an ask passed a tell" : answer.error().what());
    }
  }

  std::string id;
  street& all;
  std::string host;
};

} // namespace

TEST_CASE("traffic during planned hand-offs loses nothing, keeps its order, and has one owner") {
  on_stage(
      [](stage& s) {
        s.form({"seed", "a", "b"});
        constexpr std::uint64_t rounds = 400;
        auto from_seed = s["seed"].host.ctx.spawn<sender>(sender{s["seed"]}).ask(rounds, 1min);
        auto from_b = s["b"].host.ctx.spawn<sender>(sender{s["b"]}).ask(rounds, 1min);
        s.world.advance(100ms);
        s.form({"c"});
        s.terminate("a");
        s.form({"d"});
        s.terminate("c");
        REQUIRE(!from_seed.ready());
        result_of(from_seed);
        result_of(from_b);
        s.world.advance(1s);
        for (int each = 0; each < 20; ++each) {
          REQUIRE(s.query(std::to_string(each)).count() == 2 * rounds);
        }
        const Tally boss = s["d"].boss.ask(Query{}).get();
        REQUIRE(boss.count() == 2 * rounds);
        REQUIRE(boss.host() == "b");
      },
      10);
}

TEST_CASE("a member that leaves delivers what it has sent, to its own entities too") {
  on_stage([](stage& s) {
    s.form({"seed", "a"});
    for (std::uint64_t number = 1; number <= 5000; ++number) {
      s["a"].counters.ref("x").tell(add("a", number));
    }
    s.terminate("a");
    REQUIRE(s.book.accounts["x"].saved == 5000);
  });
}

TEST_CASE("a member that leaves waits with its messages for a shard that is slow to move") {
  on_stage([](stage& s) {
    s.form({"seed", "a", "b", "c"});
    s["a"].boss.tell(taking(8s));
    s.world.advance(100ms);
    auto a_gone = s["a"].cluster.leave();
    s.world.advance(3s);
    s["c"].boss.tell(add("c", 1));
    s["c"].cluster.leave().get();
    REQUIRE(s["b"].boss.ask(Query{}).get().count() == 1);
  });
}

TEST_CASE(
    "a stashed message does not hold a hand-off up, and on_stop can use the member's services") {
  using store = weir::ref<weir::protocol<void(Add)>>;
  struct hoarder {
    using protocol = weir::protocol<void(Query)>;

    explicit hoarder(store given) : saves{std::move(given)} {}
    static void on(Query asked) { weir::this_actor().stash(std::move(asked)); }
    [[nodiscard]] weir::task<> on_stop() const {
      co_await weir::sleep(100ms);
      co_await saves.ask(Add{});
    }

    store saves;
  };
  on_stage([](stage& s) {
    s.form({"seed"});
    const weir::cluster& only = s["seed"].cluster;
    const weir::service<store> key{"store"};
    weir::test::probe<Add> saved{s.world};
    only.provide(key, saved.ref()).get();
    only.singleton<hoarder>({.name = "hoarder"}, only.route(key)).tell(Query{});
    s.world.advance(1s);
    only.leave().get();
    REQUIRE(saved.collect(1s).size() == 1);
    REQUIRE(s.world.dead_letters() == 1);
  });
}

TEST_CASE(
    "what an entity has stashed goes to its next owner, ahead of each sender's later messages") {
  on_stage(
      [](stage& s) {
        s.node_options.max_message_bytes = 8192;
        s.form({"seed", "a", "b", "c"});
        std::map<std::string, counter_ref> idler;
        for (const std::string name : {"a", "b", "c", "seed"}) {
          idler[name] =
              s[name].cluster.singleton<procrastinator>({.name = "idler", .role = "worker"}, name);
          s.world.advance(100ms);
        }
        std::uint64_t sent = 0;
        const auto send_from = [&](const strings& names, std::uint64_t first, std::uint64_t last) {
          for (std::uint64_t number = first; number <= last; ++number) {
            for (const std::string& name : names) {
              idler[name].tell(add(name, number));
              ++sent;
            }
          }
        };
        send_from({"a", "b", "c", "seed"}, 1, 500);
        auto stashed = idler["seed"].ask(Query{}, 1min);
        s.world.advance(1s);
        // One sender leaves first, at moments that sweep across the hand-off.
        s["c"].host.process.drain();
        s.world.advance(s.world.seed() * 400us);
        auto gone = s["a"].cluster.leave();
        for (std::uint64_t number = 501; number <= 600; ++number) {
          send_from({"b", "seed"}, number, number);
          s.world.advance(1ms);
        }
        result_of(gone);
        s.world.advance(1s);
        REQUIRE(result_of(stashed).host() == "b");
        REQUIRE(idler["b"].ask(Query{}).get().count() == sent);
      },
      40);
}

TEST_CASE("entities that are moving can ask each other, from their backlogs and as they stop") {
  neighbour::street street;
  on_stage(
      [&](stage& s) {
        street = {};
        s.form({"seed", "a", "b"});
        const auto declare = [&](const std::string& name) {
          const weir::placement_options two_shards{.name = "street", .role = "worker", .shards = 2};
          street.seen_from.emplace(name,
                                   s[name].cluster.shard<neighbour>(two_shards, &street, name));
        };
        const auto send_round = [&] {
          for (int each = 0; each < 8; ++each) {
            street.seen_from.at("seed").ref(std::to_string(each)).tell(Add{});
          }
        };
        declare("seed");
        declare("a");
        for (int round = 0; round < 20; ++round) {
          send_round();
        }
        s.world.advance(50ms);
        declare("b");
        auto gone = s["a"].cluster.leave();
        for (int round = 0; round < 100; ++round) {
          send_round();
          s.world.advance(20ms);
        }
        REQUIRE(gone.ready());
        s.world.advance(5s);
        s["b"].cluster.leave().get(); // With no one left to take over.
        REQUIRE(street.failures == strings{});
        REQUIRE(street.stops >= 16);
        REQUIRE(street.tells == 8 * 120 + street.stops);
      },
      10);
}

TEST_CASE("an entity that misses the stop_deadline is killed, and its backlog goes on") {
  on_stage([](stage& s) {
    s.placement.stop_deadline = 1s;
    s.form({"seed", "a", "b"});
    const std::string id = s.entity_on("a");
    auto endless = s["seed"].counters.ref(id).ask(taking(1h), weir::forever);
    s["seed"].counters.ref(id).tell(add("seed", 1));
    s.world.advance(100ms);
    s.terminate("a");
    REQUIRE(failure_of(endless).code() == errc::interrupted);
    REQUIRE(s.query(id).count() == 1);
  });
}

} // namespace cast
