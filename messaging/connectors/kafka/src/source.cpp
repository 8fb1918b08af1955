#include "assignment.hpp"
#include "client.hpp"

#include "weir/messaging/polled.hpp"

namespace weir::messaging {
namespace {

using detail::check;
using partition_list =
    detail::handle<rd_kafka_topic_partition_list_t, rd_kafka_topic_partition_list_destroy>;
using kafka_message = detail::handle<rd_kafka_message_t, rd_kafka_message_destroy>;

constexpr std::size_t messages_in_a_poll = 256;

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

std::string_view bytes_at(const void* data, std::size_t size) noexcept {
  return {static_cast<const char*>(data), data == nullptr ? 0 : size};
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
  if (from.key_len == 0 && headers.empty()) {
    return {};
  }
  return metadata{std::string{bytes_at(from.key, from.key_len)}, std::move(headers)};
}

class member final : public poller {
public:
  explicit member(const kafka_options& options) : topic_{options.topic} {
    detail::kafka_config config = consumer_config(options);
    rd_kafka_conf_set_opaque(config.get(), this);
    rd_kafka_conf_set_rebalance_cb(config.get(), &rebalance);
    rd_kafka_conf_set_error_cb(config.get(), &note_error);
    client_ = detail::make_client(RD_KAFKA_CONSUMER, std::move(config));
    rd_kafka_poll_set_consumer(client_.get());
    queue_.reset(rd_kafka_queue_get_consumer(client_.get()));
    detail::find_topic(client_.get(), options);
    const partition_list topics{rd_kafka_topic_partition_list_new(1)};
    rd_kafka_topic_partition_list_add(topics.get(), topic_.c_str(), RD_KAFKA_PARTITION_UA);
    check(rd_kafka_subscribe(client_.get(), topics.get()), "join the group on");
  }

  ~member() override {
    queue_ = nullptr; // The library asks for this before the consumer is closed.
    // Leaving the group would wait for brokers that are known to be gone.
    if (trouble_ == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN) {
      rd_kafka_destroy_flags(client_.release(), RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
    } else {
      rd_kafka_consumer_close(client_.get());
    }
  }

  bool fetch(intake& into) override {
    const auto moment = std::chrono::steady_clock::now();
    if (into.room() > 0) {
      last_demand_ = moment;
      set_paused(false);
      for (bool more = poll(into, 1, 100); more && into.room() > 0;) {
        more = poll(into, cooperative_ ? 1 : std::min(into.room(), messages_in_a_poll), 0);
      }
    } else if (moment - last_demand_ >= patience_before_pause) {
      // A member that does not poll misses rebalances, and is put out of its group.
      set_paused(true);
      poll(into, 1, 0);
    }
    check(trouble_, "read from");
    return true;
  }

  void settle(std::span<const answer> answers) override {
    for (const auto [first, end, given] : answers) {
      if (given == answer::verdict::acked) {
        read_.ack(first, end);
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
  /// The library waits for all `most`. Gives false if there were fewer.
  bool poll(intake& into, std::size_t most, int wait_ms) {
    std::array<rd_kafka_message_t*, messages_in_a_poll> found{};
    revoked_in_call_ = regained_in_call_ = false;
    const ssize_t count = rd_kafka_consume_batch_queue(queue_.get(), wait_ms, found.data(), most);
    check(count < 0 ? rd_kafka_last_error() : RD_KAFKA_RESP_ERR_NO_ERROR, "read from");
    const std::vector<kafka_message> all(found.begin(), found.begin() + count);
    // Those from before a rebalance could not be told from those after it.
    if (regained_in_call_ && most > 1 && count > 0) {
      check(RD_KAFKA_RESP_ERR_REBALANCE_IN_PROGRESS, "read from");
    }
    for (const kafka_message& got : all) {
      if (got->err != RD_KAFKA_RESP_ERR__PARTITION_EOF) {
        check(got->err, "read from");
        into.add(bytes_at(got->payload, got->len), metadata_of(*got),
                 read_.read(got->partition, static_cast<std::uint64_t>(got->offset)));
      }
    }
    return all.size() == most;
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
    self.regained_in_call_ |= gained && self.revoked_in_call_;
    self.revoked_in_call_ |= !gained;
    const char* protocol = rd_kafka_rebalance_protocol(client);
    self.cooperative_ = protocol != nullptr && std::string_view{protocol} == "COOPERATIVE";
    if (self.cooperative_) {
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

  // A rebalance makes librdkafka 2.0 drop what a poll has gathered so far. Only a partition that is
  // taken away is read again, so a member that keeps some must poll for one message at a time.
  bool cooperative_ = false;

  bool revoked_in_call_ = false;
  bool regained_in_call_ = false;
  detail::kafka_handle client_; // After the above, which its callbacks use until it has gone.
  detail::handle<rd_kafka_queue_t, rd_kafka_queue_destroy> queue_;
};

} // namespace

source<record_batch> detail::read_topic(kafka_options options, on_ready ready) {
  consumer_config(options);
  const poll_options polling{.batch = std::min<std::size_t>(options.batch, 4096), .rewinds = true};
  return polled([options = std::move(options)] { return std::make_unique<member>(options); },
                polling, std::move(ready));
}

} // namespace weir::messaging
