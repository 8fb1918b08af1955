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

/// The library holds a lock on the topic throughout a call.
constexpr std::size_t records_in_a_call = 1024;

/// For a field that the library only reads.
void* readable(std::string_view bytes) noexcept {
  return const_cast<char*>(bytes.data()); // NOLINT(cppcoreguidelines-pro-type-const-cast)
}

class producer final : public record_writer {
public:
  explicit producer(const kafka_options& options) {
    detail::kafka_config config = producer_config(options);
    rd_kafka_conf_set_opaque(config.get(), this);
    rd_kafka_conf_set_dr_msg_cb(config.get(), [](rd_kafka_t*, const rd_kafka_message_t* report,
                                                 void* self) {
      static_cast<producer*>(self)->hear(*static_cast<record_view*>(report->_private), report->err);
    });
    client_ = detail::make_client(RD_KAFKA_PRODUCER, std::move(config));
    topic_ = detail::find_topic(client_.get(), options);
  }

private:
  void write_records(std::span<record_view> batch) override {
    const auto has_headers = [](const record_view& each) { return !each.about.headers().empty(); };
    while (!batch.empty() && trouble_ == RD_KAFKA_RESP_ERR_NO_ERROR) {
      const auto next = batch.first(std::min(batch.size(), records_in_a_call));
      const std::span plain{next.begin(), std::ranges::find_if(next, has_headers)};
      plain.empty() ? produce_with_headers(batch.front()) : produce(plain);
      batch = batch.subspan(std::max<std::size_t>(plain.size(), 1));
      rd_kafka_poll(client_.get(), 0); // Frees what has been stored, while it is in the cache.
    }
    // The library points into the batch until each has had its report, which a timeout ensures.
    while (rd_kafka_flush(client_.get(), 1000) != RD_KAFKA_RESP_ERR_NO_ERROR) {
    }
    check(trouble_, "write to");
  }

  void produce(std::span<record_view> records) {
    plain_.clear();
    for (record_view& each : records) {
      const std::string& key = each.about.key();
      rd_kafka_message_t& added = plain_.emplace_back();
      added.payload = readable(each.payload);
      added.len = each.payload.size();
      added.key = key.empty() ? nullptr : readable(key);
      added.key_len = key.size();
      added._private = &each;
    }
    rd_kafka_produce_batch(topic_.get(), RD_KAFKA_PARTITION_UA, 0, plain_.data(),
                           static_cast<int>(plain_.size()));
    for (const rd_kafka_message_t& each : plain_) {
      if (each.err != RD_KAFKA_RESP_ERR_NO_ERROR) {
        hear(*static_cast<record_view*>(each._private), each.err);
      }
    }
  }

  void produce_with_headers(record_view& each) {
    detail::handle<rd_kafka_headers_t, rd_kafka_headers_destroy> headers{
        rd_kafka_headers_new(each.about.headers().size())};
    for (const auto& [name, value] : each.about.headers()) {
      rd_kafka_header_add(headers.get(), name.data(), std::ssize(name), value.data(),
                          std::ssize(value));
    }
    const std::string& key = each.about.key();
    const rd_kafka_resp_err_t code = rd_kafka_producev(
        client_.get(), RD_KAFKA_VTYPE_RKT, topic_.get(),                    //
        RD_KAFKA_VTYPE_VALUE, each.payload.data(), each.payload.size(),     //
        RD_KAFKA_VTYPE_KEY, key.empty() ? nullptr : key.data(), key.size(), //
        RD_KAFKA_VTYPE_HEADERS, headers.get(), RD_KAFKA_VTYPE_OPAQUE, &each, RD_KAFKA_VTYPE_END);
    if (code == RD_KAFKA_RESP_ERR_NO_ERROR) {
      [[maybe_unused]] const auto* owned_by_library = headers.release();
    } else {
      hear(each, code);
    }
  }

  void hear(record_view& each, rd_kafka_resp_err_t code) {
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
  std::vector<rd_kafka_message_t> plain_;
  detail::kafka_handle client_;
  detail::kafka_topic topic_;
};

} // namespace

sink<record_batch> detail::write_topic(kafka_options options, on_ready ready) {
  producer_config(options);
  const std::size_t batch = options.batch;
  return batched([options = std::move(options)] { return std::make_unique<producer>(options); },
                 batch, std::move(ready));
}

} // namespace weir::messaging
