#pragma once

#include "weir/actors.hpp"
#include "weir/cluster.hpp"

#include <counting.pb.h>

#include <map>
#include <set>

namespace cast {

using namespace std::chrono_literals;
using counting::Add;
using counting::Query;
using counting::Tally;

/// Stands outside every host. It is the entities' store, and it checks what a cluster promises.
struct ledger {
  struct instance {
    std::string host;
    std::uint64_t token;
  };

  struct account {
    std::uint64_t saved = 0;
    std::uint64_t token = 0; ///< The highest that has acted.
    std::vector<const instance*> live;
    std::map<std::string, std::uint64_t> last_from;
    int starts = 0;
  };

  void act(const std::string& id, const instance& actor) {
    account& own = accounts[id];
    if (actor.token < std::exchange(own.token, std::max(own.token, actor.token))) {
      violations.push_back(id + " acted on " + actor.host + " with a stale token");
    }
    for (const instance* other : own.live) {
      if (other != &actor && !frozen.contains(other->host)) {
        violations.push_back(id + " was live on " + other->host + " and on " + actor.host);
      }
    }
  }

  std::map<std::string, account> accounts;
  std::set<std::string> frozen;                              ///< Hosts whose actors cannot run.
  std::set<std::pair<std::string, std::uint64_t>> unstashed; ///< By sender and number.
  std::vector<std::string> violations;
  std::uint64_t handled = 0;
  int failing_starts = 0;
};

/// Counts its messages, loads the count as it starts, and saves it as it stops.
class counter {
public:
  using protocol = weir::protocol<void(Add), Tally(Query)>;

  counter(weir::context& ctx, weir::ownership owned, ledger* book, std::string host)
      : book_{*book}, id_{std::move(owned.id)}, self_{std::move(host), owned.token} {
    static_cast<void>(ctx.self(this)); // It throws if the cluster has disguised the actor's type.
    book_.act(id_, self_);
    account().live.push_back(&self_);
    ++account().starts;
  }

  counter(const counter&) = delete;
  counter& operator=(const counter&) = delete;
  ~counter() { std::erase(account().live, &self_); }

  weir::task<> on_start() {
    co_await weir::sleep(3ms);
    if (book_.failing_starts > 0) {
      --book_.failing_starts;
      throw std::runtime_error{"the store is down"};
    }
    count_ = account().saved;
  }

  weir::task<> on_stop() {
    book_.act(id_, self_);
    co_await weir::sleep(3ms);
    if (self_.token >= account().token) {
      account().saved = count_;
    }
  }

  void on(const Add& added) {
    book_.act(id_, self_);
    if (added.number() <= std::exchange(account().last_from[added.sender()], added.number())) {
      book_.violations.push_back(id_ + " got a message twice, or out of order");
    }
    ++count_;
    ++book_.handled;
  }

  weir::task<Tally> on(Query asked) {
    book_.act(id_, self_);
    if (asked.fail()) {
      throw std::runtime_error{"asked to fail"};
    }
    if (asked.milliseconds() > 0) {
      co_await weir::sleep(std::chrono::milliseconds{asked.milliseconds()});
    }
    Tally tally;
    tally.set_host(self_.host);
    tally.set_token(self_.token);
    tally.set_count(count_);
    tally.mutable_padding()->resize(asked.padding());
    co_return tally;
  }

private:
  [[nodiscard]] ledger::account& account() const { return book_.accounts[id_]; }

  ledger& book_;
  std::string id_;
  ledger::instance self_;
  std::uint64_t count_ = 0;
};

inline Add add(const std::string& sender, std::uint64_t number) {
  Add made;
  made.set_sender(sender);
  made.set_number(number);
  return made;
}

inline Query taking(weir::duration length) {
  Query made;
  made.set_milliseconds(static_cast<std::uint64_t>(length / 1ms));
  return made;
}

} // namespace cast
