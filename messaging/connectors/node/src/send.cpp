#include "weir/connectors/node.hpp"
#include "weir/streams/fan/concat.hpp"
#include "weir/streams/sources.hpp"
#include "weir/streams/windows.hpp"
#include <weir/v1/channel.pb.h>

#include <deque>
#include <mutex>

namespace weir::messaging {
namespace {

/// The receipts of the batches that have been sent. Sending and hearing run in different actors.
class in_flight {
public:
  v1::ChannelBatch pack(std::vector<record> records) {
    v1::ChannelBatch batch;
    std::vector<receipt> duties;
    duties.reserve(records.size());
    for (record& each : records) {
      v1::ChannelRecord& added = *batch.add_records();
      added.set_payload(std::move(each.payload));
      if (!each.key().empty()) {
        added.set_key(each.key());
      }
      for (const auto& [name, value] : each.headers()) {
        auto& header = *added.add_headers();
        header.set_name(name);
        header.set_value(value);
      }
      duties.push_back(std::move(each.receipt));
    }
    const std::scoped_lock lock{mutex_};
    batches_.push_back(std::move(duties));
    return batch;
  }

  void hear(const v1::ChannelVerdict& verdict) {
    std::vector<receipt> duties = oldest();
    std::optional<error> going;
    for (const auto& each : verdict.refusals()) {
      if (each.index() >= duties.size()) {
        throw error{errc::bad_input, "the other node refused a record that was not sent"};
      }
      if (each.send_again()) {
        going.emplace(errc::connection_lost, each.reason());
        duties[each.index()] = {};
      } else {
        duties[each.index()].nack({errc::failed, each.reason()});
      }
    }
    std::ranges::for_each(duties, &receipt::ack);
    if (going) {
      going->raise();
    }
  }

  void drop_all() {
    const std::scoped_lock lock{mutex_};
    batches_.clear();
  }

private:
  std::vector<receipt> oldest() {
    const std::scoped_lock lock{mutex_};
    if (batches_.empty()) {
      throw error{errc::bad_input, "the other node answered a batch that was not sent"};
    }
    std::vector<receipt> duties = std::move(batches_.front());
    batches_.pop_front();
    return duties;
  }

  std::mutex mutex_;
  std::deque<std::vector<receipt>> batches_;
};

task<> send_all(source<record> records, peer there, std::string name, on_ready ready) {
  const auto sent = std::make_shared<in_flight>();
  // The answer to an empty batch shows that the reader is there.
  const source<v1::ChannelBatch> batches =
      concat(values(0) | map([](int) { return std::vector<record>{}; }),
             std::move(records) | chunk_within(std::chrono::milliseconds{1}, {.bytes = 1 << 18}))
      | map([sent](std::vector<record> each) { return sent->pack(std::move(each)); });
  try {
    co_await (batches | there.flow<v1::ChannelBatch, v1::ChannelVerdict>(name)
              | for_each([&](const v1::ChannelVerdict& verdict) {
                  if (const on_ready first = std::exchange(ready, nullptr)) {
                    first();
                  }
                  sent->hear(verdict);
                }));
  } catch (const error& failure) {
    sent->drop_all();
    if (failure.code() == errc::not_found || failure.code() == errc::stopped
        || failure.code() == errc::interrupted) {
      throw error{errc::unreachable, failure.what()}; // The reader may be starting, or restarting.
    }
    throw;
  }
}

struct node_binding final : binding {
  explicit node_binding(node given) : here{std::move(given)} {}

  setting_map settings() override { return {{"peer", &address}, {"name", &name}}; }

  source<record> incoming(on_ready ready) override {
    return node_source(here, name, std::move(ready));
  }

  sink<record> outgoing(on_ready ready) override {
    require_setting(address, "peer");
    return node_sink(here.peer(address), name, std::move(ready));
  }

  node here;
  std::string address;
  std::string name;
};

} // namespace

sink<record> node_sink(peer there, std::string name, on_ready ready) {
  require_setting(name, "name");
  return operation{[there = std::move(there), name = std::move(name),
                    ready = std::move(ready)](source<record> records) {
    return send_all(std::move(records), there, name, ready);
  }};
}

connector node_connector(node here) {
  return make_connector("node", node_binding{std::move(here)});
}

} // namespace weir::messaging
