// Work that goes through the cluster: entities, a singleton, a service and topics.
#include "load.hpp"

#include "weir/streams.hpp"

namespace soak {
namespace {

/// The default would leave a short soak with no entity that had gone idle.
constexpr auto idle_after = 3s;

class sleeper {
public:
  using protocol = servant::protocol;

  explicit sleeper(prometheus::Counter* gone_idle) : gone_idle_{gone_idle} {}

  weir::task<counting::Tally> on(counting::Query asked) {
    last_heard_ = weir::now();
    return servant::on(std::move(asked));
  }

  void on_stop() const { gone_idle_->Increment(weir::now() - last_heard_ >= idle_after ? 1 : 0); }

private:
  prometheus::Counter* gone_idle_;
  weir::time_point last_heard_ = weir::now();
};

/// Half of them are always in use, and the others never again.
weir::task<> ask_entities(weir::entities<sleeper::protocol> all) {
  std::vector<weir::future<counting::Tally>> answers;
  for (int each = 0; each < 10; ++each) {
    answers.push_back(all.ref(std::to_string(weir::random())).ask(counting::Query{}));
    answers.push_back(all.ref(std::to_string(weir::random() % 100)).ask(counting::Query{}));
  }
  co_await weir::when_all(std::move(answers));
  if (weir::random() % 5 == 0) {
    expect_failure(co_await all.ref(std::to_string(weir::random() % 200)).try_ask(failing_query()),
                   weir::errc::crashed);
  }
}

weir::task<> ask_once(weir::ref<servant::protocol> asked) {
  co_await asked.ask(counting::Query{});
}

weir::task<> hear_news(load here, std::vector<prometheus::Counter*> heard_from) {
  std::array<counting::Add, node_names.size()> latest;
  const auto news = co_await here.cluster.topic<counting::Add>("news").subscribe();
  co_await (news | weir::for_each([&](const counting::Add& each) {
              const auto from = static_cast<std::size_t>(each.sender().at(0) - node_names[0]);
              require(each.sender() != latest.at(from).sender()
                          || each.number() > latest.at(from).number(),
                      "a topic keeps each publisher's order");
              latest.at(from) = each;
              heard_from.at(from)->Increment();
            }));
}

weir::task<> subscribe_briefly(weir::cluster cluster) {
  const auto flashes = co_await cluster.topic<counting::Add>("flashes").subscribe();
  co_await (flashes | weir::take(3) | weir::ignore());
}

void start_topics(const load& here) {
  std::vector<prometheus::Counter*> heard_from;
  heard_from.reserve(node_names.size());
  for (const char each : node_names) {
    heard_from.push_back(&here.counter(std::string{"news-"} + each));
  }
  here.ctx.launch(hear_news(here, std::move(heard_from)));
  here.repeat("subscriptions", 500ms, [group = here.cluster] { return subscribe_briefly(group); });

  const auto said = std::make_shared<counting::Add>();
  said->set_sender(here.name);
  here.repeat("publishing", 250ms, [group = here.cluster, said] {
    for (const char* topic : {"news", "news", "news", "flashes"}) {
      said->set_number(said->number() + 1);
      group.topic<counting::Add>(topic).publish(*said);
    }
  });
}

} // namespace

void start_cluster_load(const load& here) {
  const auto sleepers = here.cluster.shard<sleeper>({.name = "sleeper", .idle_after = idle_after},
                                                    &here.counter("idle-entities"));
  here.repeat("entities", 250ms, [sleepers] { return ask_entities(sleepers); });

  const auto chief = here.cluster.singleton<servant>({.name = "chief"});
  here.repeat("singleton", 250ms, [chief] { return ask_once(chief); });

  const weir::service<weir::ref<servant::protocol>> help{"help"};
  static_cast<void>(here.cluster.provide(help, here.ctx.spawn<servant>()));
  here.repeat("service", 250ms, [helpers = here.cluster.route(help)] { return ask_once(helpers); });

  start_topics(here);
}

} // namespace soak
