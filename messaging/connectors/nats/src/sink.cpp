#include "connection.hpp"

#include "weir/messaging/batched.hpp"

#include <charconv>

namespace weir::messaging {
namespace {

using detail::check;
using detail::out;

/// Headers are lines of text, as in HTTP. Anything else would be changed, or read as more headers.
bool fits_a_header(std::string_view name, std::string_view value) {
  const auto odd_in_name = [](unsigned char each) {
    return each <= ' ' || each > '~' || each == ':';
  };
  const auto odd_in_value = [](unsigned char each) { return each < ' '; };
  return !name.empty() && std::ranges::none_of(name, odd_in_name)
         && std::ranges::none_of(value, odd_in_value);
}

/// Publishes a batch, each with its index in the reply subject, and then reads the replies. The
/// library's own asynchronous publish would tell of failures on a thread that can outlive this.
class publisher final : public record_writer {
public:
  explicit publisher(const nats_options& options) : server_{options}, subject_{options.subject} {
    detail::handle<natsInbox, natsInbox_Destroy> made;
    check(natsInbox_Create(out{made}), "subscribe to");
    inbox_ = std::string{made.get()} + '.';
    check(natsConnection_SubscribeSync(out{replies_}, server_.get(), (inbox_ + '*').c_str()),
          "subscribe to");
    check(natsSubscription_SetPendingLimits(replies_.get(), -1, -1), "subscribe to");
  }

private:
  void write_records(std::span<record_view> batch) override {
    std::size_t sent = 0;
    std::string reply_to;
    for (std::size_t index = 0; index < batch.size(); ++index) {
      reply_to.assign(inbox_).append(std::to_string(index));
      sent += publish(batch[index], reply_to) ? 1U : 0U;
    }
    // Without this the library waits a millisecond for more.
    check(natsConnection_FlushTimeout(server_.get(), server_.timeout_ms()), "write to");
    for (; sent > 0; --sent) {
      hear(batch);
    }
  }

  bool publish(record_view& each, const std::string& reply_to) {
    if (each.payload.size()
        > static_cast<std::size_t>(natsConnection_GetMaxPayload(server_.get()))) {
      return refuse(each, "it is larger than the server's max_payload");
    }
    const char* const data = each.payload.data();
    const auto size = static_cast<int>(each.payload.size());
    if (!each.about.has_metadata()) {
      check(natsConnection_PublishRequest(server_.get(), subject_.c_str(), reply_to.c_str(), data,
                                          size),
            "write to");
      return true;
    }
    detail::nats_message made;
    check(natsMsg_Create(out{made}, subject_.c_str(), reply_to.c_str(), data, size), "write to");
    const auto add = [&](const std::string& name, const std::string& value) {
      return fits_a_header(name, value)
             && natsMsgHeader_Set(made.get(), name.c_str(), value.c_str()) == NATS_OK;
    };
    const auto add_header = [&](const auto& header) { return add(header.first, header.second); };
    if (!std::ranges::all_of(each.about.headers(), add_header)
        || (!each.about.key().empty() && !add(detail::nats_key_header, each.about.key()))) {
      return refuse(each, "its key or a header is not a line of text");
    }
    const natsStatus status = natsConnection_PublishMsg(server_.get(), made.get());
    if (status == NATS_MAX_PAYLOAD) {
      return refuse(each, "it is larger than the server's max_payload");
    }
    check(status, "write to");
    return true;
  }

  void hear(std::span<record_view> batch) {
    detail::nats_message reply;
    check(natsSubscription_NextMsg(out{reply}, replies_.get(), server_.timeout_ms()), "store on");
    const std::string_view text{natsMsg_GetData(reply.get()),
                                static_cast<std::size_t>(natsMsg_GetDataLength(reply.get()))};
    const std::string_view number = natsMsg_GetSubject(reply.get()) + inbox_.size();
    std::size_t index = batch.size();
    std::from_chars(number.begin(), number.end(), index);
    if (index < batch.size() && text.starts_with(R"({"stream":)")) {
      batch[index].ack();
    } else if (index < batch.size() && text.starts_with(R"({"error":{"code":400)")) {
      refuse(batch[index], text);
    } else { // Such as a full stream, which may pass.
      throw error{errc::unreachable, "NATS did not store a message: " + std::string{text}};
    }
  }

  static bool refuse(record_view& each, std::string_view why) {
    each.nack({errc::bad_input, "NATS cannot take the message: " + std::string{why}});
    return false;
  }

  detail::nats_connection server_;
  std::string subject_;
  std::string inbox_;
  detail::nats_subscription replies_;
};

} // namespace

sink<record_batch> detail::write_subject(nats_options options, on_ready ready) {
  detail::expect_subject(options);
  const std::size_t batch = options.batch;
  return batched([options = std::move(options)] { return std::make_unique<publisher>(options); },
                 batch, std::move(ready));
}

} // namespace weir::messaging
