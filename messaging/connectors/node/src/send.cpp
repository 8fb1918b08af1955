#include "in_flight.hpp"

#include "weir/streams/detail/cutting.hpp"
#include "weir/streams/sources.hpp"
#include "weir/streams/windows.hpp"

#include <fmt/core.h>

namespace weir::messaging {
namespace {

using detail::in_flight;
using detail::parcel;

constexpr std::size_t max_parcel_records = 1024;

/// At least what a record adds to a batch, serialised.
std::size_t wire_bytes(std::string_view payload, const metadata& about) {
  constexpr std::size_t field = 6; // Its number and its length.
  std::size_t bytes = 2 * field + payload.size();
  if (about.has_metadata()) {
    bytes += field + about.key().size();
    for (const auto& [name, value] : about.headers()) {
      bytes += 3 * field + name.size() + value.size();
    }
  }
  return bytes;
}

void add_record(v1::ChannelBatch& batch, std::string_view payload, const metadata& about) {
  v1::ChannelRecord& added = *batch.add_records();
  added.mutable_payload()->append(payload);
  if (about.has_metadata()) {
    added.set_key(about.key());
    for (const auto& [name, value] : about.headers()) {
      auto& header = *added.add_headers();
      header.set_name(name);
      header.set_value(value);
    }
  }
}

/// Cuts records into batches that both nodes can take, and refuses one that fits in none.
struct wire_batcher {
  using value_type = v1::ChannelBatch;

  static std::size_t wanted(std::size_t /*demand*/) noexcept { return max_parcel_records; }
  [[nodiscard]] bool empty() const noexcept { return waiting.empty(); }

  void add(std::vector<record_batch>&& more) {
    std::ranges::move(more, std::back_inserter(waiting));
  }

  void cut(std::size_t /*demand*/, auto& emit) {
    detail::free_if_large(batch);
    batch.Clear();
    parcel taken;
    for (std::size_t bytes = 0; !waiting.empty(); waiting.pop_front()) {
      record_batch& next = waiting.front();
      taken.push_back(next.take(fill(next, bytes)));
      if (!next.empty()) {
        break;
      }
    }
    if (batch.records_size() > 0) {
      sent->add(std::move(taken));
      emit(std::move(batch));
    } else if (!waiting.empty()) {
      detail::refuse(
          waiting.front().take(1),
          {errc::limit_exceeded,
           fmt::format("the message is over the max_message_bytes of {} of a node", limit)});
    }
  }

  /// Gives how many were added. `bytes` counts those of the batch.
  std::size_t fill(const record_batch& from, std::size_t& bytes) {
    const std::size_t room = max_parcel_records - static_cast<std::size_t>(batch.records_size());
    std::size_t count = 0;
    for (; count < std::min(from.size(), room) && bytes < weir::detail::max_batch_bytes; ++count) {
      bytes += wire_bytes(from.payload(count), from.about(count));
      if (bytes > limit) {
        break;
      }
      add_record(batch, from.payload(count), from.about(count));
    }
    return count;
  }

  std::shared_ptr<in_flight> sent;
  std::size_t limit;
  parcel waiting{};
  v1::ChannelBatch batch{};
};

task<> send_all(source<record_batch> records, peer there, std::string name, std::size_t limit,
                on_ready ready) {
  const auto sent = std::make_shared<in_flight>();
  const auto reader = there.flow<v1::ChannelBatch, v1::ChannelVerdict>(name);
  try {
    // The answer to an empty batch shows that the reader is there, and how much it takes.
    const auto greeting = co_await (values(v1::ChannelBatch{}) | reader | last());
    if (greeting && greeting->max_batch_bytes() > 0) {
      limit = std::min<std::size_t>(limit, greeting->max_batch_bytes());
    }
    if (ready) {
      ready();
    }
    const auto as_batches = stage_operation([sent, limit](auto upstream, run_scope&) {
      return weir::detail::cutting{std::move(upstream), wire_batcher{sent, limit}};
    });
    co_await (std::move(records) | chunk_within(std::chrono::milliseconds{1}, {.bytes = 1 << 17})
              | as_batches | reader
              | for_each([&](const v1::ChannelVerdict& verdict) { sent->hear(verdict); }));
  } catch (const error& failure) {
    sent->drop_all();
    if (failure.code() == errc::not_found || failure.code() == errc::stopped
        || failure.code() == errc::interrupted) {
      throw error{errc::unreachable, failure.what()}; // The reader may be starting, or restarting.
    }
    throw;
  }
}

} // namespace

sink<record_batch> detail::send_to_node(const node& here, std::string address, std::string name,
                                        on_ready ready) {
  require_setting(address, "peer");
  require_setting(name, "name");
  return operation{[there = here.peer(std::move(address)), name = std::move(name),
                    limit = here.options().max_message_bytes,
                    ready = std::move(ready)](source<record_batch> records) {
    return send_all(std::move(records), there, name, limit, ready);
  }};
}

} // namespace weir::messaging
