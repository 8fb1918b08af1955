#include "ends.hpp"

#include "weir/messaging/detail/queue_base.hpp"
#include "weir/streams/map_async.hpp"
#include "weir/streams/steps.hpp"

namespace weir::messaging {
namespace {

using inbox = detail::queue_base;

/// For each sender. More than one, so that a batch travels while another is handled.
constexpr std::size_t batches_at_once = 4;

/// Gives its verdict when the last of a batch's records lets go of it.
class verdict_box final : public record_batch::listener {
public:
  verdict_box(promise<v1::ChannelVerdict> answer, std::size_t max_batch_bytes)
      : answer_{std::move(answer)} {
    verdict_.set_max_batch_bytes(max_batch_bytes);
  }
  ~verdict_box() override { answer_.set(std::move(verdict_)); }

  void heard(std::size_t first, std::size_t end, const error* failure) noexcept override {
    if (failure == nullptr || failure == &detail::unanswered()) {
      return;
    }
    const std::scoped_lock lock{mutex_};
    for (std::size_t index = first; index < end; ++index) {
      auto& added = *verdict_.add_refusals();
      added.set_index(static_cast<std::uint32_t>(index));
      added.set_reason(failure->what());
      added.set_send_again(failure->code() == errc::stopped
                           || failure->code() == errc::broken_promise);
    }
  }

private:
  promise<v1::ChannelVerdict> answer_;
  std::mutex mutex_;
  v1::ChannelVerdict verdict_;
};

record_block block_of(const v1::ChannelBatch& batch) {
  record_block records;
  std::size_t bytes = 0;
  for (const v1::ChannelRecord& each : batch.records()) {
    bytes += each.payload().size();
  }
  records.reserve(static_cast<std::size_t>(batch.records_size()), bytes);
  for (const v1::ChannelRecord& each : batch.records()) {
    header_map headers;
    for (const auto& header : each.headers()) {
      headers.emplace(header.name(), header.value());
    }
    records.add(each.payload(), headers.empty() && each.key().empty()
                                    ? metadata{}
                                    : metadata{each.key(), std::move(headers)});
  }
  return records;
}

class receiving {
public:
  using value_type = record_batch;

  receiving(node here, std::string name, run_scope& scope)
      : here_{std::move(here)}, name_{std::move(name)}, scope_{&scope} {
    // The senders' calls in flight bound the inbox.
    const auto take_in = [into = inbox_,
                          most = here_.options().max_message_bytes](v1::ChannelBatch&& batch) {
      auto [answer, verdict] = make_promise<v1::ChannelVerdict>();
      into->push(
          record_batch{block_of(batch), std::make_shared<verdict_box>(std::move(answer), most)});
      detail::free_if_large(batch);
      return std::move(verdict);
    };
    // `map` leaves each batch where it is, so that the next is parsed into the same memory.
    here_.offer<v1::ChannelBatch>(
        name_, map(take_in) | map_async(batches_at_once, [](future<v1::ChannelVerdict> verdict) {
                 return verdict;
               }));
  }
  receiving(receiving&&) noexcept = default;

  ~receiving() {
    if (inbox_) {
      weir::detail::guarded([this] { here_.withdraw(name_); });
      inbox_->abandon({errc::stopped, "the reader of \"" + name_ + "\" has ended"});
    }
  }

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    return inbox_->pull_records(scope_->waker(), demand, emit);
  }

private:
  node here_;
  std::string name_;
  run_scope* scope_;
  std::shared_ptr<inbox> inbox_ = std::make_shared<inbox>();
};

} // namespace

source<record_batch> detail::receive_from_nodes(node here, std::string name, on_ready ready) {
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
