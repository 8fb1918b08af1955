// chaos-member NAME HISTORY: hosts entities, asks them all the time, and records both.
#include "history.hpp"

#include "weir/actors.hpp"
#include "weir/cluster.hpp"

#include <counting.pb.h>

namespace {

using namespace std::chrono_literals;
using chaos::entry;

constexpr std::uint64_t entities = 64;

struct recorder {
  void operator()(entry happened) const {
    happened.process = process;
    chaos::append(file, happened);
  }

  std::string process;
  std::string file;
};

class witness {
public:
  using protocol = weir::protocol<void(counting::Add)>;

  witness(weir::ownership owned, recorder record)
      : id_{owned.id.empty() ? "singleton" : owned.id}, token_{owned.token},
        record_{std::move(record)} {
    record_({entry::acted, {}, id_, token_});
  }

  void on(const counting::Add& added) const {
    record_({entry::handled, {}, id_, token_, added.sender(), added.number()});
  }

  void on_stop() const { record_({entry::acted, {}, id_, token_}); }

private:
  std::string id_;
  std::uint64_t token_;
  recorder record_;
};

weir::task<> ask(weir::ref<witness::protocol> target, std::string id, std::uint64_t number,
                 recorder record) {
  counting::Add added;
  added.set_sender(record.process);
  added.set_number(number);
  record({.kind = entry::asked, .entity = id, .number = number});
  const auto answer = co_await target.try_ask(std::move(added), 10s);
  record({.kind = answer ? entry::answered : entry::failed, .entity = id, .number = number});
}

} // namespace

int main(int /*argc*/, char** argv) {
  return weir::run([record = recorder{argv[1], argv[2]}](weir::context& ctx) -> weir::task<> {
    const weir::cluster cluster{ctx, weir::node{ctx, weir::load_node_options()},
                                weir::load_cluster_options()};
    const auto witnesses = cluster.shard<witness>({.name = "witness"}, record);
    const auto chief = cluster.singleton<witness>({.name = "chief"}, record);
    co_await cluster.joined(weir::forever);
    for (std::uint64_t number = 0;;) {
      for (int each = 0; each < 8; ++each) {
        const std::string id = std::to_string(++number % entities);
        ctx.launch(ask(witnesses.ref(id), id, number, record));
      }
      if (number % entities == 0) {
        number += entities;
        ctx.launch(ask(chief, "singleton", number, record));
      }
      co_await weir::sleep(25ms);
    }
  });
}
