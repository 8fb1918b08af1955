#include "trial.hpp"

using namespace cast;

namespace {

void local_and_remote(const std::function<void(trial&, const clerk_ref&)>& test) {
  const bool remote = GENERATE(false, true);
  CAPTURE(remote);
  on_two_nodes([&](trial& t) { test(t, remote ? t.find() : t.desk); }, {}, 3);
}

weir::task<> send_all(clerk_ref to, std::int64_t& sent) {
  for (; sent < flood; ++sent) {
    co_await to.send(number(sent));
  }
}

/// Slow enough that a flood backs up, and says how much it had when `sender` stopped.
struct mourner {
  using protocol = weir::protocol<void(Number)>;

  mourner(weir::context& ctx, const clerk_ref& sender, const weir::receiver<Number>& report) {
    ctx.watch(sender, [this, report](const weir::exit_reason&) { report.tell(number(count)); });
  }

  weir::task<> on(Number told) {
    if (told.value() == 0) {
      co_await weir::sleep(1s);
    }
    ++count;
  }

  std::int64_t count = 0;
};

} // namespace

TEST_CASE("told messages all arrive in order, however far they back up") {
  local_and_remote([](trial& t, const clerk_ref& actor) {
    actor.tell(job(1s));
    tell_up_to(actor, flood);
    REQUIRE(recalled(actor) == up_to(flood));
    REQUIRE(t.world.dead_letters() == 0);
  });
}

TEST_CASE("send waits for room, and never overfills the mailbox") {
  local_and_remote([](trial& t, const clerk_ref& actor) {
    actor.tell(job(10s));
    std::int64_t sent = 0;
    auto sending = start(t.here.ctx, send_all(actor, sent));
    t.world.advance(5s);
    REQUIRE(sent < flood);
    REQUIRE(t.desk.endpoint().backlog() <= 1024 + 1);
    result_of(sending);
    REQUIRE(recalled(actor) == up_to(flood));
  });
}

TEST_CASE("try_tell reports a full mailbox, and gives the message back") {
  local_and_remote([](trial&, const clerk_ref& actor) {
    actor.tell(job(1s));
    std::int64_t taken = 0;
    while (taken < flood && actor.try_tell(number(taken))) {
      ++taken;
    }
    Number refused = number(-1);
    const bool fitted = actor.try_tell(std::move(refused));
    REQUIRE_FALSE(fitted);
    REQUIRE(refused.value() == -1); // NOLINT(bugprone-use-after-move)
    REQUIRE(recalled(actor) == up_to(taken));
  });
}

TEST_CASE("an ask gets its reply, and its deadline travels with it") {
  local_and_remote([](trial&, const clerk_ref& actor) {
    REQUIRE(actor.ask(job(20ms)).get().value() == 20);
    REQUIRE_NOTHROW(actor.ask(number(1)).get());
    const std::int64_t left = actor.ask(TimeLeft{}, 300ms).get().value();
    REQUIRE((left > 290 && left <= 300));
  });
}

TEST_CASE("an ask times out, and its late reply is a dead letter") {
  local_and_remote([](trial& t, const clerk_ref& actor) {
    REQUIRE(CODE_OF(actor.ask(job(2s), 1s).get()) == errc::timeout);
    t.world.advance(2s);
    REQUIRE(t.world.dead_letters() == 1);
  });
}

TEST_CASE("a crash reaches the asker and the watchers, and the backlog is never handled") {
  local_and_remote([](trial&, const clerk_ref& actor) {
    auto end = actor.stopped();
    auto doomed = actor.ask(job(1s, true));
    auto behind = actor.ask(Recall{});
    REQUIRE(CODE_OF(result_of(doomed)) == errc::crashed);
    REQUIRE(CODE_OF(result_of(behind)) == errc::stopped);
    REQUIRE_THAT(result_of(end).cause().what(), ContainsSubstring("the job failed"));
  });
}

TEST_CASE("a stop passes the backlog, interrupts a handler, and keeps its reason") {
  local_and_remote([](trial& t, const clerk_ref& actor) {
    auto busy = actor.ask(job(1h), 2h);
    tell_up_to(actor, flood);
    t.world.advance(1s);
    actor.stop(weir::error{errc::io, "the disk is full"});
    REQUIRE(actor.stopped().get().cause().code() == errc::io);
    REQUIRE(CODE_OF(result_of(busy)) == errc::interrupted);
    t.world.advance(1s);
    REQUIRE(t.world.dead_letters() == flood);
  });
}

TEST_CASE("a drain waits behind every earlier message") {
  local_and_remote([](trial&, const clerk_ref& actor) {
    actor.tell(job(1s));
    tell_up_to(actor, flood);
    auto last = actor.ask(Recall{});
    actor.drain();
    REQUIRE(result_of(last).values_size() == flood);
    REQUIRE(actor.stopped().get().normal());
  });
}

TEST_CASE("a stopped actor refuses everything") {
  local_and_remote([](trial& t, const clerk_ref& actor) {
    t.desk.stop();
    t.world.settle();
    REQUIRE(CODE_OF(actor.ask(Recall{}).get()) == errc::stopped);
    REQUIRE_NOTHROW(actor.stopped().get());
    REQUIRE(CODE_OF(actor.send(number(1)).get()) == errc::stopped);
    REQUIRE_FALSE(actor.try_tell(number(1)));
    REQUIRE(t.world.dead_letters() == 2);
  });
}

TEST_CASE("a death notice comes after the actor's last messages") {
  local_and_remote([](trial& t, const clerk_ref& actor) {
    weir::test::probe<Number> report{t.world};
    const weir::test::host& home = actor == t.desk ? t.there : t.here;
    const auto watcher = home.ctx.spawn<mourner>(actor, report.ref());
    actor.tell(order(home.node.pack(watcher), flood, true));
    REQUIRE(report.next().value() == flood);
  });
}

TEST_CASE("find checks the name and the protocol") {
  using other = weir::protocol<void(Number), void(Numbers)>;
  on_two_nodes([](trial& t) {
    REQUIRE(t.find() == t.find());
    REQUIRE(CODE_OF(t.find("nobody")) == errc::not_found);
    REQUIRE(CODE_OF(t.world.run(t.far.find<other>("clerk"))) == errc::wrong_type);
    REQUIRE(CODE_OF(t.world.run(t.far.find<weir::protocol<Number(Recall)>>("clerk")))
            == errc::wrong_type);
    REQUIRE(CODE_OF(t.there.node.expose("clerk", t.desk)) == errc::name_taken);

    const auto older = t.world.run(t.far.find<other>("clerk", {.partial = true}));
    REQUIRE(CODE_OF(older.ask(Numbers{}).get()) == errc::wrong_type);
    REQUIRE_NOTHROW(older.ask(number(1)).get());

    t.there.node.withdraw("clerk");
    REQUIRE(CODE_OF(t.find()) == errc::not_found);
    REQUIRE_NOTHROW(older.ask(number(1)).get());
  });
}

TEST_CASE("a remote error has its code, its text and its node") {
  on_two_nodes([](trial& t) {
    const weir::error failure = failure_of([&] { t.find().ask(job(0ms, true)).get(); });
    const auto* remote = failure.as<weir::remote_error>();
    REQUIRE(remote != nullptr);
    REQUIRE(remote->code() == errc::crashed);
    REQUIRE(remote->node() == "there:7400");
    REQUIRE_THAT(remote->text(), ContainsSubstring("the job failed"));
  });
}

TEST_CASE("order holds when a ref is dropped with messages waiting, and found again") {
  on_two_nodes([](trial& t) {
    t.desk.tell(job(1s));
    tell_up_to(t.find(), flood);
    REQUIRE(recalled(t.find()) == up_to(flood));
  });
}

TEST_CASE("refs and streams in a message work on a third node, and are freed afterwards") {
  on_two_nodes([](trial& t) {
    const auto third = t.net.start("third");
    weir::test::probe<Number> inbox{t.world};
    const auto watched = std::make_shared<gauge>();
    Order sent = order(t.here.node.pack(inbox.ref()), 3);
    *sent.mutable_stream() = t.here.node.pack(counting(3, 6, 0, watched));

    third.node.unpack<clerk::protocol>(t.here.node.pack(t.find())).tell(sent);
    REQUIRE(collected(inbox, 1s) == up_to(6));
    REQUIRE(watched.use_count() == 1);
    REQUIRE(CODE_OF(t.all_of(third.node.unpack_source<Number>(sent.stream()))) == errc::not_found);
    REQUIRE(t.there.node.unpack<clerk::protocol>(t.here.node.pack(t.find())) == t.desk);
  });
}

TEST_CASE("a packed stream that no one runs is freed when its lifetime ends") {
  on_two_nodes([](trial& t) {
    const auto watched = std::make_shared<gauge>();
    static_cast<void>(t.here.node.pack(counting(0, 1, 0, watched)));
    t.world.advance(59s);
    REQUIRE(watched.use_count() > 1);
    t.world.advance(2s);
    REQUIRE(watched.use_count() == 1);

    t.here.node.stop().get();
    static_cast<void>(t.here.node.pack(counting(0, 1, 0, watched)));
    REQUIRE(watched.use_count() == 1);
  });
}

TEST_CASE("a remote ref may outlive its node and its system") {
  clerk_ref survivor;
  on_two_nodes([&](trial& t) { REQUIRE(recalled(survivor = t.find()).empty()); }, {}, 1);
  survivor.tell(number(1));
  REQUIRE_FALSE(survivor.try_tell(number(1)));
  REQUIRE(survivor.stopped().ready());
}
