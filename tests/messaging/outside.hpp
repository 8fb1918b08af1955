#pragma once

#include "common.hpp"
#include "servers.hpp"

#include "weir/connectors/postgres.hpp"

namespace messaging_test {

using support::eventually;

/// All but `memory`, which joins no two apps.
inline const std::vector<std::string> connector_names{"file", "sqlite", "postgres",
                                                      "nats", "kafka",  "node"};

/// An outside system, with a place in it that is empty.
struct outside {
  connector writer;
  connector reader;
  std::string settings; ///< Of a channel, for reading and for writing.

  bool stores = true;  ///< A writer is acknowledged with no reader there.
  bool resumes = true; ///< A new reader does not get what an earlier one acknowledged.
  bool keeps_keys = true;
  bool keeps_headers = true;

  std::function<void()> kill{};
  std::function<void()> revive{};
  std::shared_ptr<void> kept_alive{};
};

outside make_outside(const std::string& connector_name, weir::system& system);

/// One for all the tests, since it takes a second to make.
support::postgres_server& shared_postgres();
postgres_options postgres_login();

/// What a consumer on another thread has seen.
template <class T>
class seen {
public:
  void add(T each) {
    const std::scoped_lock lock{mutex_};
    all_.push_back(std::move(each));
  }

  std::vector<T> all() const {
    const std::scoped_lock lock{mutex_};
    return all_;
  }

  std::vector<T> first(std::size_t count) const {
    eventually("the messages", [&] { return all().size() >= count; });
    return all();
  }

private:
  mutable std::mutex mutex_;
  std::vector<T> all_;
};

/// A system that does not log the failures that a test provokes.
struct quiet_system : weir::system {
  quiet_system() : system{{.log_events_per_second = 0}} {}
};

/// Records with the numbers in [0, count) as their payloads, and a few keys.
weir::source<record> numbered_records(int count);

/// Kafka's defaults would make each rebalance of the mock cluster take most of a minute.
inline const std::vector<std::string> quick_kafka{"session.timeout.ms=3000",
                                                  "heartbeat.interval.ms=200"};

} // namespace messaging_test
