#include "connection.hpp"

#include "weir/messaging/polled.hpp"

#include <unordered_map>

namespace weir::messaging {
namespace {

using detail::check;
using detail::out;

constexpr std::int64_t fetch_wait_ms = 100;
constexpr std::int64_t refusal_delay_ms = 1000;

void free_names(const char** names) noexcept {
  std::free(static_cast<void*>(names));
}

metadata metadata_of(natsMsg* from) {
  detail::handle<const char*, free_names> names;
  int count = 0;
  if (natsMsgHeader_Keys(from, out{names}, &count) != NATS_OK) {
    return {};
  }
  std::string key;
  header_map headers;
  for (const std::string_view name : std::span{names.get(), static_cast<std::size_t>(count)}) {
    const char* value = "";
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): it is a view of a C string.
    natsMsgHeader_Get(from, name.data(), &value);
    if (name == detail::nats_key_header) {
      key = value;
    } else if (!name.starts_with("Nats-")) {
      // Those are orders to the server. Passed on, Nats-Msg-Id would drop all results but one.
      headers.emplace(name, value);
    }
  }
  return metadata{std::move(key), std::move(headers)};
}

class puller final : public poller {
public:
  explicit puller(const nats_options& options) : server_{options}, ack_wait_{options.ack_wait} {
    ensure_consumer(options);
    jsSubOptions bound;
    jsSubOptions_Init(&bound);
    bound.Stream = server_.stream().c_str();
    bound.Consumer = options.group.c_str();
    jsErrCode code{};
    const natsStatus status =
        js_PullSubscribe(out{subscription_}, server_.jetstream(), options.subject.c_str(),
                         options.group.c_str(), nullptr, &bound, &code);
    detail::nats_connection::check_request(status, code, "join the group on");
    // A fetch is the bound. Past this limit the library would drop messages instead.
    check(natsSubscription_SetPendingLimits(subscription_.get(), -1, -1), "subscribe to");
  }

  bool fetch(intake& into) override {
    keep_alive();
    if (into.room() == 0) {
      return true;
    }
    natsMsgList list{};
    const natsStatus status = natsSubscription_Fetch(
        &list, subscription_.get(), static_cast<int>(std::min(into.room(), fitting_)),
        fetch_wait_ms, nullptr);
    const detail::handle<natsMsgList, natsMsgList_Destroy> owned{&list};
    check(status == NATS_TIMEOUT ? NATS_OK : status, "read from");
    std::size_t bytes = 1;
    for (natsMsg*& each : std::span{list.Msgs, static_cast<std::size_t>(list.Count)}) {
      const auto size = static_cast<std::size_t>(natsMsg_GetDataLength(each));
      bytes += size;
      into.add({natsMsg_GetData(each), size}, metadata_of(each), next_tag_);
      held_.emplace(next_tag_++, std::exchange(each, nullptr));
    }
    if (list.Count > 0) {
      fitting_ = 1 + (std::size_t{4} << 20U) * static_cast<std::size_t>(list.Count) / bytes;
    }
    return true;
  }

  void settle(std::span<const answer> answers) override {
    for (const auto [first, end, given] : answers) {
      for (std::uint64_t tag = first; tag < end; ++tag) {
        tell(held_.extract(tag).mapped().get(), given);
      }
    }
  }

  void commit() override {
    check(natsConnection_FlushTimeout(server_.get(), server_.timeout_ms()), "commit to");
  }

private:
  static void tell(natsMsg* about, answer::verdict given) {
    if (given == answer::verdict::acked) {
      check(natsMsg_Ack(about, nullptr), "acknowledge to");
    } else if (given == answer::verdict::refused) {
      check(natsMsg_NakWithDelay(about, refusal_delay_ms, nullptr), "answer");
    } else if (given == answer::verdict::dropped) {
      check(natsMsg_Nak(about, nullptr), "answer");
    }
  }

  /// Not left to the subscription, which deletes a consumer of its own making when it ends.
  void ensure_consumer(const nats_options& options) {
    const char* stream = server_.stream().c_str();
    jsErrCode code{};
    detail::handle<jsConsumerInfo, jsConsumerInfo_Destroy> info;
    natsStatus status = js_GetConsumerInfo(out{info}, server_.jetstream(), stream,
                                           options.group.c_str(), nullptr, &code);
    if (status == NATS_NOT_FOUND) {
      jsConsumerConfig made;
      jsConsumerConfig_Init(&made);
      made.Durable = options.group.c_str();
      made.FilterSubject = options.subject.c_str();
      made.AckPolicy = js_AckExplicit;
      made.AckWait = std::chrono::nanoseconds{options.ack_wait}.count();
      // Each reader has its own bound. The library would send -1, for no limit, as the default
      // 1,000.
      made.MaxAckPending = INT32_MAX;
      status = js_AddConsumer(out{info}, server_.jetstream(), stream, &made, nullptr, &code);
    }
    detail::nats_connection::check_request(status, code, "find or make the group on");
    if (info->Config->AckPolicy != js_AckExplicit) {
      throw error{errc::invalid_argument,
                  "the NATS consumer \"" + options.group
                      + "\" must acknowledge explicitly, or it could lose messages"};
    }
    ack_wait_ = std::chrono::nanoseconds{info->Config->AckWait};
    last_reminder_ = std::chrono::steady_clock::now();
  }

  /// A slow reader is not a dead one, so the server is told not to send its messages again.
  void keep_alive() {
    check(natsConnection_IsClosed(server_.get()) ? NATS_CONNECTION_CLOSED : NATS_OK, "read from");
    if (const auto moment = std::chrono::steady_clock::now();
        moment - last_reminder_ >= ack_wait_ / 3) {
      last_reminder_ = moment;
      for (const auto& [tag, each] : held_) {
        check(natsMsg_InProgress(each.get(), nullptr), "answer");
      }
    }
  }

  detail::nats_connection server_;
  detail::nats_subscription subscription_;
  duration ack_wait_;
  time_point last_reminder_;
  std::size_t fitting_ = 16; // How many make about 4 MiB, going by the last fetch.
  std::uint64_t next_tag_ = 0;
  std::unordered_map<std::uint64_t, detail::nats_message> held_;
};

} // namespace

source<record_batch> detail::read_subject(nats_options options, on_ready ready) {
  detail::expect_subject(options);
  require_setting(options.group, "group");
  const poll_options polling{.batch = options.batch};
  return polled([options = std::move(options)] { return std::make_unique<puller>(options); },
                polling, std::move(ready));
}

} // namespace weir::messaging
