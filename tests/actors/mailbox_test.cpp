#include "cast.hpp"

namespace cast {
namespace {

struct unlock {};

/// Stashes every question and note until it is unlocked.
class vault {
public:
  using protocol = weir::protocol<void(note), int(echo), int(int), void(unlock)>;

  vault(context& ctx, journal& log) : ctx_{ctx}, log_{log} {}

  void on(note said) { open_ ? log_.add(said.word) : ctx_.stash(std::move(said)); }

  task<int> on(echo question) {
    co_await weir::sleep(question.delay);
    if (!open_) {
      ctx_.stash(question);
    }
    co_return open_ ? question.value : -1;
  }

  void on(int value, weir::promise<int> reply) {
    open_ ? void(reply.set(value)) : ctx_.stash(value, std::move(reply));
  }

  void on(unlock /*order*/) {
    open_ = true;
    ctx_.unstash();
  }

private:
  context& ctx_;
  journal& log_;
  bool open_ = false;
};

struct starter {
  using protocol = weir::protocol<>;

  explicit starter(const std::function<void()>& first) { first(); }
};

task<> send_thirty(weir::receiver<int> to, int first, std::size_t& sent) {
  for (int each = first; each < first + 30; ++each) {
    co_await to.send(each);
    ++sent;
  }
}

/// Checks each number as it takes it.
struct auditor {
  using protocol = weir::protocol<void(int)>;

  explicit auditor(std::function<void(int)> check) : audit{std::move(check)} {}
  task<> on(int value) const {
    audit(value);
    co_await weir::sleep(1ms * (weir::random() % 3));
  }

  std::function<void(int)> audit;
};

} // namespace

TEST_CASE_METHOD(stage, "tell never drops, however full the mailbox") {
  const auto actor = spawn("", {.capacity = 1});
  occupy(actor, 1s);
  for (const char* word : {"a", "b", "c"}) {
    actor.tell(note{word});
  }
  CHECK(heard(1s) == "a b c");
}

TEST_CASE_METHOD(stage, "try_tell reports a full or closed mailbox, and gives the message back") {
  const auto policy = GENERATE(weir::overflow::keep, weir::overflow::drop_oldest);
  const auto actor = spawn("", {.capacity = 2, .when_full = policy});
  occupy(actor, 1s);
  CHECK(actor.try_tell(note{"a"}));
  CHECK(actor.try_tell(note{"b"}));
  note third{"a word too long to live inside its string"};
  const bool taken = actor.try_tell(std::move(third));
  CHECK_FALSE(taken);
  // NOLINTNEXTLINE(bugprone-use-after-move)
  CHECK(third.word == "a word too long to live inside its string");
  CHECK(heard(1s) == "a b");

  actor.stop();
  world.settle();
  CHECK_FALSE(actor.try_tell(note{}));
  CHECK(world.dead_letters() == 0);
}

TEST_CASE_METHOD(stage, "each overflow policy drops its own choice, as a dead letter") {
  using weir::overflow;
  const auto [policy, kept] =
      GENERATE(std::pair{overflow::reject, "a b"}, std::pair{overflow::drop_newest, "a c"},
               std::pair{overflow::drop_oldest, "b c"});
  const auto actor = spawn("lossy", {.capacity = 2, .when_full = policy});
  occupy(actor, 1s);
  for (const char* word : {"a", "b", "c"}) {
    actor.tell(note{word});
  }
  CHECK(heard(1s) == kept);
  CHECK(events() == lines{"dead letter: lossy did not take cast::note: its mailbox is full"});
}

TEST_CASE_METHOD(stage, "the asker of a dropped message hears at once") {
  const auto actor = spawn("", {.capacity = 1, .when_full = weir::overflow::drop_oldest});
  occupy(actor, 1s);
  auto dropped = actor.ask(echo{});
  actor.tell(note{});
  CHECK(failure_of(dropped).code == errc::mailbox_full);
  CHECK(world.elapsed() == 0s);
}

TEST_CASE_METHOD(stage, "a stop or a tick needs no room in the mailbox") {
  const auto actor = spawn("", {.capacity = 1, .when_full = weir::overflow::reject});
  within(actor, [&](context& ctx) { ctx.after(1ms, say("tick")); });
  occupy(actor, 1s);
  actor.tell(note{"a"});
  SECTION("a tick") {
    CHECK(heard(1s) == "a tick");
  }
  SECTION("a stop") {
    actor.stop();
    CHECK(actor.stopped().get().normal());
    CHECK(world.elapsed() == 0s);
  }
}

TEST_CASE_METHOD(stage, "send waits for room under every policy") {
  const auto policy = GENERATE(weir::overflow::keep, weir::overflow::reject);
  const auto actor = spawn("full", {.capacity = 1, .when_full = policy});
  occupy(actor, 1s);
  CHECK(actor.send(note{"a"}).ready());
  auto second = actor.send(note{"b"});
  world.settle();
  CHECK_FALSE(second.ready());

  SECTION("and then delivers") {
    wait_for(second);
    CHECK(world.elapsed() == 1s);
    CHECK(heard() == "a b");
  }
  SECTION("and sends nothing if cancelled") {
    drop(second);
    CHECK(heard(1s) == "a");
    CHECK(actor.try_tell(note{}));
  }
  SECTION("and fails if the actor stops first") {
    actor.stop();
    CHECK(failure_of(second)
          == failure{errc::stopped, "full did not take cast::note: it has stopped"});
    CHECK(world.dead_letters() == 2);
  }
}

TEST_CASE("room that opens goes to the send that waits, not to a later one") {
  const auto policy = GENERATE(weir::overflow::keep, weir::overflow::reject);
  weir::test::explore(20, [&](weir::test::world& world) {
    journal log;
    const auto actor = world.spawn<puppet>({.mailbox = {.capacity = 2, .when_full = policy}}, &log);
    std::optional<weir::future<>> later;
    actor.tell(note{"a"});
    actor.tell(errand{[&](context&) {
      // A constructor is the one place where another actor runs in the middle of this one's turn.
      world.spawn<starter>([&] { later = actor.send(note{"c"}); });
    }});
    const auto waiting = actor.send(note{"b"});
    world.settle();
    REQUIRE(log.take() == "a b c");
  });
}

TEST_CASE("senders that wait never put more in a mailbox than its capacity") {
  weir::test::explore(60, [](weir::test::world& world) {
    const auto capacity = static_cast<std::uint32_t>(1 + world.seed() % 5);
    const auto policy = world.seed() % 2 == 0 ? weir::overflow::keep : weir::overflow::drop_oldest;
    std::size_t sent = 0;
    std::size_t taken = 0;
    std::size_t deepest = 0;
    std::array next{0, 100, 200};
    bool in_order = true;
    const weir::receiver<int> sink =
        world.spawn<auditor>({.mailbox = {capacity, policy}}, [&](int value) {
          deepest = std::max(deepest, sent - std::min(sent, taken++));
          in_order = in_order && value == next.at(static_cast<std::size_t>(value / 100))++;
        });
    for (const int first : next) {
      world.spawn<puppet>().tell(
          errand{[&, first](context&) { return send_thirty(sink, first, sent); }});
    }
    world.advance(1s);
    REQUIRE(in_order);
    REQUIRE(taken == 90);
    REQUIRE(deepest <= capacity);
  });
}

TEST_CASE_METHOD(stage, "a mailbox with no capacity is refused") {
  CHECK(failure_of([&] { spawn("", {.capacity = 0}); })
        == failure{errc::invalid_argument, "a mailbox's capacity must be at least 1"});
}

TEST_CASE_METHOD(stage, "unstashed messages come in order, ahead of the mailbox") {
  const auto policy = GENERATE(weir::overflow::keep, weir::overflow::reject);
  const auto actor = world.spawn<vault>({.mailbox = {.when_full = policy}}, log);
  actor.tell(note{"a"});
  actor.tell(note{"b"});
  CHECK(heard().empty());
  actor.tell(unlock{});
  actor.tell(note{"c"});
  CHECK(heard() == "a b c");
}

TEST_CASE_METHOD(stage, "a stashed question keeps its asker") {
  const auto actor = world.spawn<vault>({.name = "vault"}, log);
  auto after_an_await = actor.ask(echo{1, 1s});
  auto with_its_promise = actor.ask(2);
  world.advance(2s);
  SECTION("who gets the answer after unstash") {
    actor.tell(unlock{});
    CHECK(wait_for(after_an_await) == 1);
    CHECK(wait_for(with_its_promise) == 2);
  }
  SECTION("who hears if the actor stops") {
    actor.stop();
    CHECK(failure_of(after_an_await).code == errc::stopped);
    CHECK(failure_of(with_its_promise).code == errc::stopped);
    CHECK(world.dead_letters() == 2);
  }
}

TEST_CASE_METHOD(stage, "a stash has a bound") {
  world.root().events().unsubscribe(event_probe.ref());
  const auto actor = world.spawn<vault>(log);
  for (std::size_t each = 0; each < context::stash_limit; ++each) {
    actor.tell(note{});
  }
  auto stopped = actor.stopped();
  world.settle();
  CHECK_FALSE(stopped.ready());
  actor.tell(note{});
  CHECK(wait_for(stopped).cause().code() == errc::limit_exceeded);
}

TEST_CASE_METHOD(stage, "only the message being handled can be stashed") {
  within(spawn(), [](context& ctx) {
    CHECK(failure_of([&] { ctx.stash(note{}); }).text
          == "only the message being handled can be stashed, and that is not a cast::note");
  });
}

} // namespace cast
