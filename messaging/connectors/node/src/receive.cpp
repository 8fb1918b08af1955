#include "weir/connectors/node.hpp"
#include "weir/messaging/detail/queue.hpp"
#include "weir/streams/map_async.hpp"
#include <weir/v1/channel.pb.h>

namespace weir::messaging {
namespace {

using inbox = detail::queue<std::string>;

/// For each sender. More than one, so that a batch travels while another is handled.
constexpr std::size_t batches_at_once = 4;

/// Gives its verdict when the last of a batch's receipts lets go of it.
class verdict_box {
public:
  explicit verdict_box(promise<v1::ChannelVerdict> answer) : answer_{std::move(answer)} {}
  ~verdict_box() { answer_.set(std::move(verdict_)); }

  void refuse(std::uint32_t index, const error& reason) {
    const std::scoped_lock lock{mutex_};
    auto& added = *verdict_.add_refusals();
    added.set_index(index);
    added.set_reason(reason.what());
    added.set_send_again(reason.code() == errc::stopped || reason.code() == errc::broken_promise);
  }

private:
  promise<v1::ChannelVerdict> answer_;
  std::mutex mutex_;
  v1::ChannelVerdict verdict_;
};

future<v1::ChannelVerdict> take_in(inbox& into, v1::ChannelBatch& batch) {
  auto [answer, verdict] = make_promise<v1::ChannelVerdict>();
  const auto box = std::make_shared<verdict_box>(std::move(answer));
  std::vector<record> records;
  records.reserve(static_cast<std::size_t>(batch.records_size()));
  for (v1::ChannelRecord& each : *batch.mutable_records()) {
    header_map headers;
    for (const auto& header : each.headers()) {
      headers.emplace(header.name(), header.value());
    }
    const auto index = static_cast<std::uint32_t>(records.size());
    records.emplace_back(std::move(*each.mutable_payload()),
                         metadata{each.key(), std::move(headers)},
                         receipt::calling([box, index](const error* failure) {
                           if (failure != nullptr && failure != &detail::unanswered()) {
                             box->refuse(index, *failure);
                           }
                         }));
  }
  into.push(records);
  return std::move(verdict);
}

class receiving {
public:
  using value_type = record;

  receiving(node here, std::string name, run_scope& scope)
      : here_{std::move(here)}, name_{std::move(name)}, scope_{&scope} {
    // The senders' calls in flight bound the inbox.
    here_.offer<v1::ChannelBatch>(
        name_, map_async(batches_at_once, [into = inbox_](v1::ChannelBatch batch) {
          return take_in(*into, batch);
        }));
  }
  receiving(receiving&&) noexcept = default;

  ~receiving() {
    if (inbox_) {
      weir::detail::guarded([this] { here_.withdraw(name_); });
      inbox_->close({errc::stopped, "the reader of \"" + name_ + "\" has ended"});
      inbox_->refuse_hand();
    }
  }

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    return detail::reading<std::string>{inbox_.get(), scope_}.pull(demand, emit);
  }

private:
  node here_;
  std::string name_;
  run_scope* scope_;
  std::shared_ptr<inbox> inbox_ = std::make_shared<inbox>();
};

} // namespace

source<record> node_source(node here, std::string name, on_ready ready) {
  require_setting(name, "name");
  return pipeline{
      [here = std::move(here), name = std::move(name), ready = std::move(ready)](run_scope& scope) {
        receiving stage{here, name, scope};
        if (ready) {
          ready();
        }
        return stage;
      }};
}

} // namespace weir::messaging
