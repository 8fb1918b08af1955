#include "cast.hpp"

#include "weir/actors/caf.hpp"

#include <caf/actor_system_config.hpp>
#include <caf/after.hpp>
#include <caf/event_based_actor.hpp>
#include <caf/send.hpp>

#include <latch>
#include <thread>

namespace cast {
namespace {

using doubling = weir::protocol<int(int), void(std::string)>;

/// Doubles a number, and crashes on a negative one.
struct doubler {
  using protocol = doubling;

  explicit doubler(weir::receiver<std::string> words = {}) : heard{std::move(words)} {}
  static int on(int value) { return value >= 0 ? 2 * value : throw std::range_error{"negative"}; }
  void on(std::string word) const { heard.tell(std::move(word)); }

  weir::receiver<std::string> heard;
};

using native = caf::event_based_actor;
using script = std::function<caf::behavior(native*)>;

// CAF dereferences a null pointer when it spawns a function with no arguments, and UBSan objects.
caf::actor spawn_native(caf::actor_system& host, script body) {
  return host.spawn([](native* self, const script& run) { return run(self); }, std::move(body));
}

caf::actor spawn_native(context& ctx, script body) {
  return spawn_native(weir::caf_system(ctx), std::move(body));
}

caf::behavior stay_alive() {
  return {[](bool) {}};
}

caf::behavior native_doubler(native* self) {
  return {[self](int value) -> caf::result<int> {
            if (value < 0) {
              self->quit(caf::sec::invalid_argument);
              return caf::sec::invalid_argument;
            }
            return 2 * value;
          },
          [](const std::string&) {}};
}

struct border : stage {
  /// What a native actor gets for a request: the reply, or the error as CAF writes it.
  std::string request(const caf::actor& server, caf::message question) {
    spawn_native(world.root(), [&](native* self) {
      self->request(server, 1s, question)
          .then([&](int reply) { log.add(std::to_string(reply)); },
                [this, self](const caf::error& why) { log.add(self->system().render(why)); });
      return caf::behavior{};
    });
    return heard(2s);
  }

  weir::ref<doubling> adopt(script body) {
    return weir::from_caf<doubling>(world.root(), spawn_native(world.root(), std::move(body)));
  }

  weir::test::probe<std::string> words{world};
  weir::ref<doubling> ours = world.spawn<doubler>({.name = "ours"}, words.ref());
  caf::actor handle = weir::to_caf(ours);
};

} // namespace

TEST_CASE_METHOD(border, "a native actor can send to and request from a Weir actor") {
  caf::anon_send(handle, std::string{"hello"});
  CHECK(words.next() == "hello");
  CHECK(request(handle, caf::make_message(21)) == "42");
}

TEST_CASE_METHOD(border, "a native request hears of a crash, and then that the actor is down") {
  CHECK_THAT(request(handle, caf::make_message(-1)),
             ContainsSubstring("ours crashed handling int: negative"));
  CHECK_THAT(request(handle, caf::make_message(1)), ContainsSubstring("request_receiver_down"));
}

TEST_CASE_METHOD(border,
                 "a native message outside the protocol is a dead letter, and kills no one") {
  const auto sender = adopt([&](native* self) {
    self->send(handle, 1.5);
    return native_doubler(self);
  });
  CHECK(
      events()
      == lines{"dead letter: ours did not take a CAF message: it is not in the actor's protocol"});
  CHECK_THAT(request(handle, caf::make_message(1, 2)), ContainsSubstring("unexpected_message"));
  CHECK(sender.ask(1).get() == 2);
  CHECK(ours.ask(1).get() == 2);
}

TEST_CASE_METHOD(border, "a native actor can monitor a Weir actor") {
  const auto monitor = adopt([&](native* self) {
    self->monitor(handle);
    self->set_down_handler([&](caf::down_msg& down) { log.add(down.reason ? "failed" : "ended"); });
    return stay_alive();
  });
  CHECK(heard().empty());
  const bool fails = GENERATE(false, true);
  fails ? ours.tell(-1) : ours.stop();
  CHECK(heard() == (fails ? "failed" : "ended"));
}

TEST_CASE_METHOD(border, "a link carries a failure either way") {
  const auto theirs = adopt([&](native* self) {
    self->link_to(handle);
    return native_doubler(self);
  });
  world.settle();
  (GENERATE(false, true) ? ours : theirs).tell(-1);
  CHECK(ours.stopped().get().failed());
  CHECK(theirs.stopped().get().failed());
}

TEST_CASE_METHOD(border, "a link does not carry a normal exit") {
  const auto theirs = adopt([&](native* self) {
    self->link_to(handle);
    self->quit();
    return caf::behavior{};
  });
  CHECK(theirs.stopped().get().normal());
  CHECK(ours.ask(1).get() == 2);
}

TEST_CASE_METHOD(border, "a Weir actor can ask, watch and stop a native one") {
  const auto theirs = adopt(native_doubler);
  CHECK(world.run([&](context&) { return theirs.ask(21); }) == 42);
  CHECK_NOTHROW(theirs.ask(std::string{}).get());
  theirs.stop();
  CHECK_FALSE(theirs.stopped().get().failed());
  CHECK(failure_of(theirs.ask(1)).code == errc::stopped);
  CHECK(failure_of(theirs.send(1)).code == errc::stopped);
}

TEST_CASE_METHOD(border, "a native actor's error or wrong reply fails the ask") {
  const failure refused = failure_of(adopt(native_doubler).ask(-1));
  CHECK(refused.code == errc::crashed);
  CHECK_THAT(refused.text, ContainsSubstring("a CAF actor failed: system_error(invalid_argument)"));

  const auto liar = adopt([](native*) { return caf::behavior{[](int) { return 1.5; }}; });
  CHECK(failure_of(liar.ask(1)).code == errc::wrong_type);
}

TEST_CASE_METHOD(border, "native timeouts and delayed messages follow the world's clock") {
  const auto theirs = adopt([&](native* self) {
    self->delayed_send(handle, 1h, std::string{"later"});
    return caf::behavior{[](bool) {}, caf::after(120min) >> [self] { self->quit(); }};
  });
  CHECK(words.next(weir::forever) == "later");
  CHECK(world.elapsed() == 1h);
  theirs.stopped().get();
  CHECK(world.elapsed() == 2h);
}

TEST_CASE_METHOD(border, "only an actor can cross the border") {
  CHECK(failure_of([&] { weir::from_caf<doubling>(world.root(), {}); }).text
        == "this CAF handle is empty");
  CHECK(failure_of([&] { weir::to_caf(adopt(native_doubler)); }).code == errc::invalid_argument);
}

TEST_CASE("a system ends though its clock holds the last refs to many native actors") {
  const auto token = std::make_shared<int>();
  {
    weir::system actors{{.workers = GENERATE(1U, 2U, 16U)}};
    for (int each = 0; each < 200; ++each) {
      spawn_native(actors.root(), [token](native* self) {
        self->delayed_send(self, 1h, true);
        return caf::behavior{[token](bool) {}};
      });
    }
  }
  CHECK(token.use_count() == 1);
}

TEST_CASE("a system's end waits for a thread that stood in for its workers") {
  std::latch begun{1};
  std::atomic<bool> finished = false;
  {
    weir::system actors{{.workers = 1}};
    within(actors.spawn<puppet>(), [&](context& ctx) {
      spawn_native(ctx, [&](native*) {
        begun.count_down();
        // Longer than the end waits for a blocking call.
        std::this_thread::sleep_for(1500ms);
        finished = true;
        return caf::behavior{};
      });
      begun.wait();
    });
  }
  CHECK(finished);
}

TEST_CASE("a ref to a native actor may outlive its system") {
  weir::ref<doubling> survivor;
  {
    weir::system actors{{.workers = 2, .log_events_per_second = 0}};
    survivor = weir::from_caf<doubling>(actors.root(), spawn_native(actors.root(), native_doubler));
    CHECK(survivor.ask(1, weir::forever).get() == 2);
  }
  CHECK(failure_of(survivor.ask(1, weir::forever)).code == errc::stopped);
}

TEST_CASE("Weir runs inside a CAF system, and leaves it running") {
  caf::actor_system_config config;
  config.set("scheduler.max-threads", GENERATE(1, 2, 16));
  config.set("scheduler.policy", caf::atom("sharing"));
  caf::actor_system host{config};
  const caf::actor theirs = spawn_native(host, native_doubler);
  puppet_ref survivor;
  for (int round = 0; round < 5; ++round) {
    weir::system actors = weir::inside(host, {.log_events_per_second = 0});
    survivor = actors.spawn<puppet>();
    within(survivor, [](context& ctx) { ctx.every(1ms, [&ctx] { ctx.spawn<puppet>(); }); });
    CHECK(survivor.ask(echo{7, 2ms}, weir::forever).get() == 7);
    CHECK(actors.run([&](context& ctx) {
      return weir::from_caf<doubling>(ctx, theirs).ask(21, weir::forever);
    }) == 42);
  }
  CHECK(failure_of(survivor.ask(echo{})).code == errc::stopped);
  caf::anon_send_exit(theirs, caf::exit_reason::user_shutdown);
}

} // namespace cast
