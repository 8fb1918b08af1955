#include "assignment.hpp"
#include "client.hpp"

#include "weir/messaging/polled.hpp"

namespace weir::messaging {
namespace {

using detail::check;
using partition_list =
    detail::handle<rd_kafka_topic_partition_list_t, rd_kafka_topic_partition_list_destroy>;

/// Pausing throws away what the library has fetched, so a short wait is not worth it.
constexpr duration patience_before_pause = std::chrono::seconds{1};

// The library commits, each second and before a rebalance, only the offsets that are stored here.
detail::kafka_config consumer_config(const kafka_options& options) {
  require_setting(options.group, "group");
  return detail::make_config(
      options, {{"auto.offset.reset", "earliest"}, {"auto.commit.interval.ms", "1000"}},
      {{"group.id", options.group},
       {"enable.auto.commit", "true"},
       {"enable.auto.offset.store", "false"}});
}

std::string bytes_at(const void* data, std::size_t size) {
  return data == nullptr ? std::string{} : std::string{static_cast<const char*>(data), size};
}

metadata metadata_of(const rd_kafka_message_t& from) {
  header_map headers;
  if (rd_kafka_headers_t* all = nullptr;
      rd_kafka_message_headers(&from, &all) == RD_KAFKA_RESP_ERR_NO_ERROR) {
    const char* name = nullptr;
    const void* value = nullptr;
    for (std::size_t index = 0, size = 0;
         rd_kafka_header_get_all(all, index, &name, &value, &size) == RD_KAFKA_RESP_ERR_NO_ERROR;
         ++index) {
      headers.insert_or_assign(name, bytes_at(value, size));
    }
  }
  return metadata{bytes_at(from.key, from.key_len), std::move(headers)};
}

class member final : public poller<std::string> {
public:
  explicit member(const kafka_options& options) : topic_{options.topic} {
    detail::kafka_config config = consumer_config(options);
    rd_kafka_conf_set_opaque(config.get(), this);
    rd_kafka_conf_set_rebalance_cb(config.get(), &rebalance);
    rd_kafka_conf_set_error_cb(config.get(), &note_error);
    client_ = detail::make_client(RD_KAFKA_CONSUMER, std::move(config));
    rd_kafka_poll_set_consumer(client_.get());
    detail::find_topic(client_.get(), options);
    const partition_list topics{rd_kafka_topic_partition_list_new(1)};
    rd_kafka_topic_partition_list_add(topics.get(), topic_.c_str(), RD_KAFKA_PARTITION_UA);
    check(rd_kafka_subscribe(client_.get(), topics.get()), "join the group on");
  }

  ~member() override {
    // Leaving the group would wait for brokers that are known to be gone.
    if (trouble_ == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN) {
      rd_kafka_destroy_flags(client_.release(), RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
    } else {
      rd_kafka_consumer_close(client_.get());
    }
  }

  bool fetch(intake<std::string>& into) override {
    const auto moment = std::chrono::steady_clock::now();
    if (into.room() > 0) {
      last_demand_ = moment;
      set_paused(false);
      for (int wait_ms = 100; into.room() > 0 && poll(into, wait_ms); wait_ms = 0) {
      }
    } else if (moment - last_demand_ >= patience_before_pause) {
      // A member that does not poll misses rebalances, and is put out of its group.
      set_paused(true);
      poll(into, 0);
    }
    check(trouble_, "read from");
    return true;
  }

  void settle(std::span<const answer> answers) override {
    for (const auto [tag, given] : answers) {
      if (given == answer::verdict::acked) {
        read_.ack(tag);
      }
    }
    const partition_list moved{rd_kafka_topic_partition_list_new(1)};
    for (const auto [partition, offset] : read_.take_moved()) {
      rd_kafka_topic_partition_list_add(moved.get(), topic_.c_str(), partition)->offset = offset;
    }
    // It fails only for a partition that has just been lost, whose next owner reads them again.
    rd_kafka_offsets_store(client_.get(), moved.get());
  }

private:
  bool poll(intake<std::string>& into, int wait_ms) {
    const detail::handle<rd_kafka_message_t, rd_kafka_message_destroy> got{
        rd_kafka_consumer_poll(client_.get(), wait_ms)};
    if (!got || got->err == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
      return false;
    }
    check(got->err, "read from");
    into.add(bytes_at(got->payload, got->len), metadata_of(*got),
             read_.read(got->partition, static_cast<std::uint64_t>(got->offset)));
    return true;
  }

  void set_paused(bool paused) {
    if (std::exchange(paused_, paused) != paused) {
      apply_pause();
    }
  }

  void apply_pause() {
    partition_list all;
    rd_kafka_assignment(client_.get(), detail::out{all});
    if (all) {
      (paused_ ? rd_kafka_pause_partitions : rd_kafka_resume_partitions)(client_.get(), all.get());
    }
  }

  static void rebalance(rd_kafka_t* client, rd_kafka_resp_err_t event,
                        rd_kafka_topic_partition_list_t* changed, void* opaque) {
    member& self = *static_cast<member*>(opaque);
    for (const auto& each : std::span{changed->elems, static_cast<std::size_t>(changed->cnt)}) {
      self.read_.forget(each.partition);
    }
    const bool gained = event == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS;
    const char* protocol = rd_kafka_rebalance_protocol(client);
    if (protocol != nullptr && std::string_view{protocol} == "COOPERATIVE") {
      const detail::handle<rd_kafka_error_t, rd_kafka_error_destroy> failure{
          (gained ? rd_kafka_incremental_assign : rd_kafka_incremental_unassign)(client, changed)};
      self.trouble_ = failure ? rd_kafka_error_code(failure.get()) : self.trouble_;
    } else if (const auto code = rd_kafka_assign(client, gained ? changed : nullptr)) {
      self.trouble_ = code;
    }
    if (gained) { // A partition remembers a pause from its last stay.
      self.apply_pause();
    }
  }

  static void note_error(rd_kafka_t* /*client*/, int code, const char* /*text*/, void* opaque) {
    if (code == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN || code == RD_KAFKA_RESP_ERR__FATAL) {
      static_cast<member*>(opaque)->trouble_ = static_cast<rd_kafka_resp_err_t>(code);
    }
  }

  std::string topic_;
  detail::assignment read_;
  rd_kafka_resp_err_t trouble_ = RD_KAFKA_RESP_ERR_NO_ERROR;
  time_point last_demand_ = std::chrono::steady_clock::now();
  bool paused_ = false;
  detail::kafka_handle client_; // Last, since its callbacks use the rest until it has gone.
};

} // namespace

source<record> kafka_source(kafka_options options, on_ready ready) {
  consumer_config(options);
  const poll_options polling{.batch = std::min<std::size_t>(options.batch, 4096), .rewinds = true};
  return polled<std::string>(
      [options = std::move(options)] { return std::make_unique<member>(options); }, polling,
      std::move(ready));
}

} // namespace weir::messaging
