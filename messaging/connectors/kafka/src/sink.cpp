#include "client.hpp"

#include "weir/messaging/batched.hpp"

namespace weir::messaging {
namespace {

using detail::check;

detail::kafka_config producer_config(const kafka_options& options) {
  return detail::make_config(
      options,
      {{"enable.idempotence", "true"},    // Keeps the order through the library's own retries.
       {"partitioner", "murmur2_random"}, // As Java's, so that both agree on where a key goes.
       {"queue.buffering.max.messages", std::to_string(options.batch)},
       {"message.timeout.ms", std::to_string(detail::milliseconds_in(options.timeout))}},
      {{"delivery.report.only.error", "false"}});
}

bool is_fault_of_message(rd_kafka_resp_err_t code) noexcept {
  return code == RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE || code == RD_KAFKA_RESP_ERR_INVALID_RECORD
         || code == RD_KAFKA_RESP_ERR_INVALID_MSG_SIZE;
}

class producer final : public batch_writer<std::string> {
public:
  explicit producer(const kafka_options& options) {
    detail::kafka_config config = producer_config(options);
    rd_kafka_conf_set_opaque(config.get(), this);
    rd_kafka_conf_set_dr_msg_cb(
        config.get(), [](rd_kafka_t*, const rd_kafka_message_t* report, void* self) {
          static_cast<producer*>(self)->hear(*static_cast<record*>(report->_private), report->err);
        });
    client_ = detail::make_client(RD_KAFKA_PRODUCER, std::move(config));
    topic_ = detail::find_topic(client_.get(), options);
  }

  void write(std::span<record> batch) override {
    for (record& each : batch) {
      if (const auto code = produce(each); code != RD_KAFKA_RESP_ERR_NO_ERROR) {
        hear(each, code);
      }
      if (trouble_ != RD_KAFKA_RESP_ERR_NO_ERROR) {
        break;
      }
    }
    // The library points into the batch until each has had its report, which a timeout ensures.
    while (rd_kafka_flush(client_.get(), 1000) != RD_KAFKA_RESP_ERR_NO_ERROR) {
    }
    check(trouble_, "write to");
  }

private:
  rd_kafka_resp_err_t produce(record& each) {
    detail::handle<rd_kafka_headers_t, rd_kafka_headers_destroy> headers{
        each.headers().empty() ? nullptr : rd_kafka_headers_new(each.headers().size())};
    for (const auto& [name, value] : each.headers()) {
      rd_kafka_header_add(headers.get(), name.data(), std::ssize(name), value.data(),
                          std::ssize(value));
    }
    const std::string& key = each.key();
    const rd_kafka_resp_err_t code = rd_kafka_producev(
        client_.get(), RD_KAFKA_VTYPE_RKT, topic_.get(),                    //
        RD_KAFKA_VTYPE_VALUE, each.payload.data(), each.payload.size(),     //
        RD_KAFKA_VTYPE_KEY, key.empty() ? nullptr : key.data(), key.size(), //
        RD_KAFKA_VTYPE_HEADERS, headers.get(), RD_KAFKA_VTYPE_OPAQUE, &each, RD_KAFKA_VTYPE_END);
    if (code == RD_KAFKA_RESP_ERR_NO_ERROR) {
      [[maybe_unused]] const auto* owned_by_library = headers.release();
    }
    return code;
  }

  void hear(record& each, rd_kafka_resp_err_t code) {
    if (code == RD_KAFKA_RESP_ERR_NO_ERROR) {
      each.ack();
    } else if (is_fault_of_message(code)) {
      each.nack({errc::bad_input,
                 std::string{"Kafka cannot take the message: "} + rd_kafka_err2str(code)});
    } else {
      trouble_ = code;
    }
  }

  rd_kafka_resp_err_t trouble_ = RD_KAFKA_RESP_ERR_NO_ERROR;
  detail::kafka_handle client_;
  detail::kafka_topic topic_;
};

} // namespace

sink<record> kafka_sink(kafka_options options, on_ready ready) {
  producer_config(options);
  const std::size_t batch = options.batch;
  return batched<std::string>(
      [options = std::move(options)] { return std::make_unique<producer>(options); }, batch,
      std::move(ready));
}

} // namespace weir::messaging
