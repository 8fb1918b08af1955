#include "etcd_server.hpp"
#include "support/catch.hpp"

#include "weir/cluster.hpp"
#include "weir/remote/detail/grpc_client.hpp"
#include "weir/streams.hpp"
#include "weir/supervision.hpp"
#include <weir/etcd/etcd.pb.h>

#include <counting.pb.h>

#include <thread>

namespace cast {
namespace {

using namespace std::chrono_literals;
using Catch::Matchers::ContainsSubstring;
using record = weir::registry::record;
using contents = std::map<std::string, std::string>;

constexpr weir::duration long_enough = 10min;

/// One member's client of a registry. Like a cluster, it tries again whatever fails.
class client {
public:
  client(weir::system& actors, const weir::cluster_options& options)
      : actors_{actors}, node_{actors.root()},
        registry_{weir::open_registry(actors.root(), node_, options)} {}

  [[nodiscard]] const std::string& address() const { return node_.address(); }

  template <class Call, class... Args>
  auto operator()(Call call, Args... args) {
    return actors_.run(weir::timeout(
        1min, weir::retry({.attempts = 2000, .backoff = {.first = 20ms, .longest = 20ms}},
                          [=, this] { return std::invoke(call, *registry_, args...); })));
  }

  std::uint64_t lease(weir::duration ttl = long_enough) {
    return (*this)(&weir::registry::grant, ttl).lease;
  }

  bool set(record wanted) { return (*this)(&weir::registry::compare_and_set, std::move(wanted)); }

  /// Follows the registry until it has `expected`. Returns how often it was given the whole.
  int await(const contents& expected) {
    int wholes = 0;
    do {
      const auto news = (*this)(&weir::registry::next_changes);
      if (news.whole) {
        seen_.clear();
        ++wholes;
      }
      for (const record& each : news.records) {
        REQUIRE((news.whole || each.revision >= highest));
        highest = std::max(highest, each.revision);
        revisions[each.key] = each.revision;
        each.erased ? void(seen_.erase(each.key)) : void(seen_[each.key] = each.value);
      }
    } while (seen_ != expected);
    return wholes;
  }

  std::map<std::string, std::uint64_t> revisions;
  std::uint64_t highest = 0;

private:
  weir::system& actors_;
  weir::node node_;
  std::unique_ptr<weir::registry> registry_;
  contents seen_;
};

/// Either kind of registry, from `GENERATE`.
struct either_registry {
  either_registry(weir::system& actors, bool etcd) {
    if (etcd) {
      options.registry = servers.emplace(etcd_servers::on_loopback(1)).address();
    } else {
      options.registry = seed.emplace(actors, weir::cluster_options{.lease = 1h}).address();
    }
  }

  std::optional<etcd_servers> servers;
  std::optional<client> seed;
  // The lease sets how long a call may take. A write that timed out and then landed would be
  // refused at its next attempt, and a busy machine would lose members.
  weir::cluster_options options{.lease = 1min};
};

weir::task<> compact(std::string endpoint) {
  const auto etcd = weir::detail::make_grpc_client({"etcd", {endpoint}});
  weir::etcd::Range any;
  any.set_key("x");
  weir::etcd::RangeReply found;
  const auto read = etcd->call("/etcdserverpb.KV/Range", any.SerializeAsString(), 1min);
  found.ParseFromString(co_await read->next());
  weir::etcd::Lease revision; // The request has the same shape.
  revision.set_id(found.header().revision());
  const auto done = etcd->call("/etcdserverpb.KV/Compact", revision.SerializeAsString(), 1min);
  co_await done->next();
}

struct tallier {
  using protocol = weir::protocol<void(counting::Add), counting::Tally(counting::Query)>;

  tallier(weir::ownership owned, std::shared_ptr<std::atomic<std::uint64_t>> total)
      : all{std::move(total)} {
    tally.set_token(owned.token);
  }

  void on(const counting::Add& /*added*/) const { ++*all; }
  [[nodiscard]] counting::Tally on(const counting::Query& /*asked*/) const { return tally; }

  std::shared_ptr<std::atomic<std::uint64_t>> all;
  counting::Tally tally;
};

constexpr weir::system_options quiet{.log_events_per_second = 0};

} // namespace

TEST_CASE("each registry keeps the same rules") {
  weir::system actors{quiet};
  const either_registry kind{actors, GENERATE(false, true)};
  client one{actors, kind.options};
  client other{actors, kind.options};
  const std::uint64_t first = one.lease();
  const std::uint64_t second = other.lease();

  INFO("only one of two claims succeeds, and a watch starts with the whole");
  REQUIRE(one.set({"k", "one", 0, first}));
  REQUIRE(!other.set({"k", "other", 0, second}));
  REQUIRE(other.await({{"k", "one"}}) == 1);
  const std::uint64_t claimed = other.revisions["k"];

  INFO("a write or an erase needs the present revision, and revisions rise");
  REQUIRE(!other.set({"k", "other", claimed + 1, second}));
  REQUIRE(other.set({"k", std::string{"\0\xff", 2}, claimed, second}));
  REQUIRE(!one.set({"k", "", claimed, first, true}));
  REQUIRE(other.await({{"k", std::string{"\0\xff", 2}}}) == 0);
  REQUIRE(other.revisions["k"] > claimed);
  REQUIRE(other(&weir::registry::grant, long_enough).revision >= other.revisions["k"]);

  INFO("a revoked lease takes its own records with it, and is of no more use");
  REQUIRE(one.set({"mine", "1", 0, first}));
  REQUIRE(one(&weir::registry::renew, first));
  one(&weir::registry::revoke, first);
  one(&weir::registry::revoke, first);
  REQUIRE(!one(&weir::registry::renew, first));
  REQUIRE(!one.set({"late", "1", 0, first}));
  REQUIRE(other.set({"k", "kept", other.revisions["k"], second}));
  other.await({{"k", "kept"}});
  REQUIRE(one.set({"k", "", other.revisions["k"], first, true}));
  other.await({});

  INFO("a lease that is not renewed runs out");
  const std::uint64_t brief = one.lease(1s);
  static_cast<void>(one.set({"brief", "1", 0, brief}));
  REQUIRE(other.set({"lasting", "1", 0, second}));
  do {
    std::this_thread::sleep_for(100ms);
  } while (!other.set({"brief", "2", 0, second}));
  other.await({{"brief", "2"}, {"lasting", "1"}});
  REQUIRE(!one(&weir::registry::renew, brief));
}

TEST_CASE("a member that is far behind the seed gets the whole again") {
  weir::system actors{quiet};
  either_registry kind{actors, false};
  client behind{actors, kind.options};
  const std::uint64_t lease = behind.lease();
  behind.await({});
  contents expected;
  for (int each = 0; each < 5000; ++each) {
    kind.seed->set({std::to_string(each), "", 0, lease});
    expected[std::to_string(each)] = "";
  }
  REQUIRE(behind.await(expected) == 1);
}

TEST_CASE("a watch of etcd goes on after a restart, a compaction, and the loss of its data") {
  weir::system actors{quiet};
  etcd_servers etcd{etcd_servers::on_loopback(1)};
  client watcher{actors, {.registry = etcd.address()}};
  client writer{actors, {.registry = etcd.address()}};
  client neighbour{actors, {.registry = etcd.address(), .name = "weir2"}};
  const auto restart = [&etcd](bool wiped) {
    etcd.kill(0);
    wiped ? etcd.wipe(0) : void();
    etcd.start(0);
  };
  const std::uint64_t lease = writer.lease();
  neighbour.set({"theirs", "1", 0, neighbour.lease()});
  writer.set({"a", "1", 0, lease});
  REQUIRE(watcher.await({{"a", "1"}}) == 1);

  restart(false);
  writer.set({"b", "2", 0, lease});
  REQUIRE(watcher.await({{"a", "1"}, {"b", "2"}}) == 0);

  restart(false);
  writer.set({"a", "", watcher.revisions["a"], lease, true});
  writer.set({"c", "3", 0, lease});
  actors.run(compact(etcd.places[0].clients));
  REQUIRE(watcher.await({{"b", "2"}, {"c", "3"}}) == 1);

  const std::uint64_t before = watcher.highest;
  restart(true);
  writer.set({"d", "4", 0, writer.lease()});
  REQUIRE(watcher.await({{"d", "4"}}) == 1);
  REQUIRE(watcher.revisions["d"] > before);
}

TEST_CASE("leases and watches outlive the loss of any one member of etcd, its leader too") {
  weir::system actors{quiet};
  etcd_servers etcd{etcd_servers::on_loopback(3)};
  for (const etcd_servers::place& each : etcd.places) { // Two are a quorum before the third is up.
    client{actors, {.registry = "etcd://" + each.clients}}.lease();
  }
  client member{actors, {.registry = etcd.address()}};
  const std::uint64_t lease = member.lease();
  contents expected;
  member.await(expected);
  for (std::size_t lost = 0; lost < 3; ++lost) {
    lost == 0 ? etcd.process(lost).freeze() : etcd.kill(lost);
    REQUIRE(member(&weir::registry::renew, lease));
    member.set({std::to_string(lost), "", 0, lease});
    expected[std::to_string(lost)] = "";
    REQUIRE(member.await(expected) == 0);
    etcd.kill(lost);
    etcd.start(lost);
  }
}

TEST_CASE("etcd is reached with mutual TLS, and not without") {
  const support::scratch_folder certs;
  REQUIRE(support::program{
              {WEIR_TOOL, "certs", "--out", certs.path(), "etcd=127.0.0.1", "member=127.0.0.1"}}
              .wait()
          == 0);
  weir::system actors{quiet};
  const etcd_servers etcd{etcd_servers::on_loopback(1), certs.path()};
  const auto options = weir::load_cluster_options(certs.file("weir.toml", R"(
    listen = "127.0.0.1:0"
    [cluster]
    registry = ")" + etcd.address() + R"("
    roles = ["front", "back"]
    lease = "30s"
    [cluster.etcd_tls]
    authority = "authority.crt"
    certificate = "member.crt"
    key = "member.key")"));
  const weir::node self{actors.root(), weir::load_node_options(certs / "weir.toml")};
  const weir::cluster inside{actors.root(), self, options};
  actors.run(inside.joined(1min));
  REQUIRE(inside.members().at(0).roles == std::vector<std::string>{"front", "back"});

  const weir::cluster outside{
      actors.root(), weir::node{actors.root()}, {.registry = etcd.address()}};
  REQUIRE_THROWS_WITH(actors.run(outside.joined(2500ms)), ContainsSubstring("cannot join"));
  REQUIRE(inside.members().size() == 1);
}

TEST_CASE(
    "real members hand over under load on either registry, and tokens rise from one to the other") {
  std::uint64_t last_token = 0;
  for (const bool etcd : {false, true, false}) {
    weir::system actors{quiet};
    either_registry kind{actors, etcd};
    const auto total = std::make_shared<std::atomic<std::uint64_t>>();
    const auto join = [&](const weir::node& self) {
      const weir::cluster member{actors.root(), self, kind.options};
      auto entities = member.shard<tallier>({.name = "tally", .shards = 32}, total);
      actors.run(member.joined(1min));
      return std::pair{member, entities};
    };
    const auto entities = join(weir::node{actors.root()}).second;
    std::uint64_t sent = 0;
    std::jthread load{[&](const std::stop_token& enough) {
      while (!enough.stop_requested()) {
        entities.ref(std::to_string(++sent % 100)).send(counting::Add{}).get();
      }
    }};
    for (int round = 0; round < 3; ++round) {
      const weir::node self{actors.root()};
      const weir::cluster passing = join(self).first;
      while (std::ranges::count(passing.shards(), self.address(), &weir::shard_owner::address)
             == 0) {
        std::this_thread::sleep_for(5ms);
      }
      passing.leave().get();
    }
    load.request_stop();
    load.join();
    std::uint64_t lowest = UINT64_MAX;
    const std::uint64_t before = last_token;
    for (int each = 0; each < 100; ++each) {
      const auto token =
          entities.ref(std::to_string(each)).ask(counting::Query{}, 1min).get().token();
      lowest = std::min(lowest, token);
      last_token = std::max(last_token, token);
    }
    REQUIRE(*total == sent);
    REQUIRE(lowest > before);
  }
}

} // namespace cast
