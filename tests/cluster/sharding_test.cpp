#include "stage.hpp"

namespace cast {
namespace {

std::map<std::uint32_t, std::string> owners_of(const weir::cluster& seen_from) {
  std::map<std::uint32_t, std::string> owners;
  for (const weir::shard_owner& each : seen_from.shards()) {
    if (each.name == "counter") {
      owners[each.shard] = each.address;
    }
  }
  return owners;
}

} // namespace

TEST_CASE("an entity starts at its first message, and every member reaches the same one") {
  on_stage([](stage& s) {
    s.form({"seed", "a", "b"});
    REQUIRE(!s.book.accounts.contains("x"));
    for (auto& [name, each] : s.members) {
      each.counters.ref("x").ask(add(name, 1)).get();
    }
    REQUIRE(s.query("x").count() == 3);
    REQUIRE(s.book.accounts["x"].starts == 1);
    REQUIRE(s["a"].counters.ref("x").path() == "counter/x");
    REQUIRE(s.world.dead_letters() == 0);
  });
}

TEST_CASE("messages sent before any member can host them wait, in order") {
  on_stage(
      [](stage& s) {
        const counter_ref early = s.start("seed").counters.ref("x");
        for (std::uint64_t number = 1; number <= 20'000; ++number) {
          early.tell(add("seed", number));
        }
        s.world.advance(1min);
        s.start("a");
        REQUIRE(s.query("x").count() == 20'000);
      },
      1);
}

TEST_CASE("a join moves shards only to the new member, and a leave only from the one that goes") {
  on_stage(
      [](stage& s) {
        s.placement.shards = 256;
        s.form({"seed", "a", "b", "c"});
        const auto before = owners_of(s["seed"].cluster);
        s.form({"d"});
        const auto after = owners_of(s["seed"].cluster);
        REQUIRE(after.size() == 256);
        int moved = 0;
        for (const auto& [shard, owner] : after) {
          REQUIRE((owner == before.at(shard) || owner == "d:7400"));
          moved += owner == "d:7400" ? 1 : 0;
        }
        REQUIRE((moved > 44 && moved < 84));
        s.terminate("d");
        s.world.advance(200ms);
        REQUIRE(owners_of(s["seed"].cluster) == before);
      },
      1);
}

TEST_CASE("parcels keep within a node's small message limit") {
  on_stage(
      [](stage& s) {
        s.node_options.max_message_bytes = 8192;
        s.form({"seed", "a"});
        for (std::uint64_t number = 1; number <= 5000; ++number) {
          s["seed"].counters.ref("x").tell(add("seed", number));
        }
        REQUIRE(s.query("x").count() == 5000);
      },
      1);
}

TEST_CASE("a killed member's entities and singleton answer elsewhere within 6 s") {
  on_stage([](stage& s) {
    s.form({"seed", "a", "b"});
    const std::string id = s.entity_on("a");
    const Tally before = s.query(id);
    auto under_way = s["seed"].counters.ref(id).ask(taking(1h), weir::forever);
    s.world.advance(s.world.seed() * 190ms);
    s.world.seed() % 2 == 0 ? s.isolate("a") : void();
    const weir::duration killed_at = s.world.elapsed();
    s.crash("a");
    REQUIRE(failure_of(under_way).code() == errc::connection_lost);
    const Tally after = s.query(id);
    REQUIRE(after.host() == "b");
    REQUIRE(after.token() > before.token());
    REQUIRE(s["seed"].boss.ask(Query{}).get().host() == "b");
    REQUIRE(s.world.elapsed() - killed_at < 6s);
  });
}

TEST_CASE("the side without the registry stops its singleton before the other side starts it") {
  on_stage([](stage& s) {
    s.form({"seed", "a", "b"});
    s["a"].boss.ask(add("a", 1)).get();
    s.isolate("a");
    s.world.advance(6s);
    const Tally moved = s["b"].boss.ask(Query{}).get();
    REQUIRE(moved.host() == "b");
    REQUIRE(moved.count() == 1);
    REQUIRE(!s["a"].cluster.ready());

    auto held = s["a"].boss.ask(Query{}, 1min);
    s.net.heal();
    REQUIRE(result_of(held).host() == "b");
  });
}

TEST_CASE("an owner that wakes from a long pause takes no message, even one in its mailbox") {
  on_stage(
      [](stage& s) {
        s.form({"seed", "a", "b"});
        const counter_ref boss = s["a"].boss;
        const Tally before = boss.ask(Query{}).get();
        boss.tell(taking(1s));
        boss.tell(add("a", 1));
        s.world.advance(100ms);
        s.pause("a");
        s.world.advance(10s);
        REQUIRE(s["b"].boss.ask(Query{}).get().token() > before.token());
        s.resume("a");
        REQUIRE(s.book.handled == 0);
        REQUIRE(s.book.accounts[""].live.size() == 1);
        REQUIRE(boss.ask(Query{}).get().host() == "b");
      },
      20);
}

TEST_CASE("an idle entity stops, and a message that races with the stop is not lost") {
  on_stage([](stage& s) {
    s.placement.idle_after = 40ms;
    s.form({"seed", "a"});
    for (std::uint64_t number = 1; number <= 200; ++number) {
      s["seed"].counters.ref("x").tell(add("seed", number));
      s.world.advance(40ms + number % 25 * 1ms);
    }
    s.world.advance(1s);
    REQUIRE(s.book.accounts["x"].live.empty());
    REQUIRE(s.book.accounts["x"].starts > 20);
    REQUIRE(s.book.accounts["x"].saved == 200);
    REQUIRE(s.book.accounts[""].starts == 1);
  });
}

TEST_CASE("stopping an entity puts it to rest until its next message") {
  on_stage([](stage& s) {
    s.form({"seed", "a"});
    const counter_ref entity = s["seed"].counters.ref("x");
    entity.tell(add("seed", 1));
    entity.drain();
    s.world.advance(100ms);
    REQUIRE(s.book.accounts["x"].live.empty());
    entity.tell(add("seed", 2));
    REQUIRE(s.query("x").count() == 2);
    REQUIRE(s.book.accounts["x"].starts == 2);
    auto stopped = entity.stopped();
    s["seed"].cluster.leave().get();
    REQUIRE(stopped.ready());
    REQUIRE(failure_of(entity.ask(Query{})).code() == errc::stopped);
  });
}

TEST_CASE("a slow entity holds back those who send, and loses nothing") {
  on_stage(
      [](stage& s) {
        s.placement.mailbox_capacity = 100;
        s.form({"seed", "a"});
        const counter_ref entity = s["seed"].counters.ref("x");
        entity.tell(taking(1min));
        std::uint64_t sent = 0;
        const auto flood = [&]() -> weir::task<> {
          while (sent < 50'000) {
            co_await entity.send(add("seed", ++sent));
          }
        };
        s.world.run([&](weir::context& ctx) { ctx.launch(flood()); });
        s.world.advance(30s);
        REQUIRE(sent < 15'000);
        s.world.advance(1min);
        REQUIRE(s.query("x").count() == 50'000);
      },
      1);
}

TEST_CASE("what waits for a shard is bounded, and so are ids, messages and replies") {
  on_stage(
      [](stage& s) {
        s.placement.max_buffered_bytes = 200'000;
        s.form({"seed"});
        const counter_ref entity = s["seed"].counters.ref("x");
        for (std::uint64_t number = 1; number <= 1000; ++number) {
          entity.tell(add(std::string(1000, 's'), number));
        }
        REQUIRE(failure_of(entity.ask(add(std::string(1000, 's'), 1001))).code()
                == errc::mailbox_full);
        s.form({"a"});
        const std::uint64_t arrived = s.query("x").count();
        REQUIRE(arrived >= 200);
        REQUIRE(arrived + s.world.dead_letters() == 1001);

        REQUIRE_THROWS_WITH(s["a"].counters.ref(std::string(1025, 'x')),
                            ContainsSubstring("1025 bytes"));
        REQUIRE(s.query(std::string(1024, 'x')).count() == 0);
        REQUIRE(failure_of(entity.ask(add(std::string(17 << 20, 's'), 1))).code()
                == errc::limit_exceeded);
        Query large;
        large.set_padding(17 << 20);
        REQUIRE(failure_of(entity.ask(large)).code() == errc::limit_exceeded);
      },
      1);
}

TEST_CASE("a member that disagrees about the number of shards is refused, and harms no other") {
  on_stage([](stage& s) {
    s.form({"seed", "a"});
    s.placement.shards = 17;
    const counter_ref wrong = s.start("b").counters.ref("x");
    REQUIRE_THAT(failure_of(wrong.ask(Query{})).what(),
                 ContainsSubstring("\"counter\" has 17 shards here, but 16 on"));
    REQUIRE(s.query("x").host() == "a");
    REQUIRE_THROWS_WITH(s["a"].cluster.shard<counter>({.name = "counter"}, &s.book, std::string{}),
                        ContainsSubstring("already"));
    REQUIRE_THROWS_WITH(s["a"].cluster.shard<counter>({.name = "a/b"}, &s.book, std::string{}),
                        ContainsSubstring("no /"));
  });
}

TEST_CASE("a trace follows a message to an entity, and through a routed ref") {
  struct tracer {
    using protocol = weir::protocol<Tally(Query)>;

    static Tally on(const Query& /*asked*/) {
      Tally tally;
      tally.set_host(weir::current_trace() ? "traced" : "not traced");
      return tally;
    }
  };
  on_stage(
      [](stage& s) {
        s.form({"seed", "a"});
        const weir::service<weir::ref<tracer::protocol>> key{"tracer"};
        s["a"].cluster.provide(key, s["a"].host.ctx.spawn<tracer>()).get();
        s["a"].cluster.shard<tracer>({.name = "tracer", .role = "worker"});
        for (const auto& target :
             {s["seed"].cluster.shard<tracer>({.name = "tracer", .role = "worker"}).ref("x"),
              s["seed"].cluster.route(key)}) {
          const auto ask = [&] { return target.ask(Query{}); };
          REQUIRE(s.world.run(weir::with_trace(weir::trace_context::start(), ask)).host()
                  == "traced");
          REQUIRE(ask().get().host() == "not traced");
        }
      },
      1);
}

TEST_CASE("a message that the owner's version does not know fails alone") {
  struct newer {
    using protocol = weir::protocol<Tally(Query), void(Tally)>;
    static Tally on(const Query& /*asked*/) { return {}; }
    static void on(const Tally& /*told*/) {}
  };
  on_stage([](stage& s) {
    s.form({"seed", "a"});
    const weir::test::host host = s.net.start("new");
    const auto entity =
        weir::cluster{host.ctx, host.node, s.options}.shard<newer>(s.placement).ref("x");
    auto unknown = entity.ask(Tally{});
    REQUIRE(entity.ask(Query{}).get().host() == "a");
    REQUIRE(failure_of(unknown).code() == errc::wrong_type);
  });
}

} // namespace cast
