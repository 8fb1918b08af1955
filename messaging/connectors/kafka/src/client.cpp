#include "client.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace weir::messaging {
namespace detail {
namespace {

property_list security_of(const kafka_options& options) {
  property_list all;
  for (const auto& [name, file] : {std::pair{"ssl.ca.location", options.tls_authority},
                                   std::pair{"ssl.certificate.location", options.tls_certificate},
                                   std::pair{"ssl.key.location", options.tls_key}}) {
    if (!file.empty()) {
      all.emplace_back(name, file);
    }
  }
  const std::string transport = options.tls || !all.empty() ? "ssl" : "plaintext";
  all.emplace_back("security.protocol", options.user.empty() ? transport : "sasl_" + transport);
  if (!options.user.empty()) {
    all.insert(all.end(), {{"sasl.mechanism", options.mechanism},
                           {"sasl.username", options.user},
                           {"sasl.password", options.password}});
  }
  return all;
}

void set_all(rd_kafka_conf_t* config, const property_list& properties) {
  for (const auto& [name, value] : properties) {
    std::array<char, 256> unused{}; // It repeats the value.
    const auto outcome =
        rd_kafka_conf_set(config, name.c_str(), value.c_str(), unused.data(), unused.size());
    if (outcome != RD_KAFKA_CONF_OK) {
      throw error{
          errc::invalid_argument,
          fmt::format("Kafka's property {} {}", name,
                      outcome == RD_KAFKA_CONF_UNKNOWN ? "does not exist" : "has a bad value")};
    }
  }
}

} // namespace

kafka_config make_config(const kafka_options& options, const property_list& defaults,
                         const property_list& fixed) {
  require_setting(options.brokers, "brokers");
  require_setting(options.topic, "topic");
  property_list users;
  for (const std::string& each : options.properties) {
    const std::size_t equals = each.find('=');
    if (equals == std::string::npos) {
      throw error{errc::invalid_argument, "each of Kafka's properties must be name=value"};
    }
    const std::string name = each.substr(0, equals);
    if (std::ranges::find(fixed, name, &property_list::value_type::first) != fixed.end()) {
      throw error{errc::invalid_argument, "Kafka's property " + name + " cannot be changed"};
    }
    users.emplace_back(name, each.substr(equals + 1));
  }
  kafka_config config{rd_kafka_conf_new()};
  for (const property_list& each :
       {property_list{{"bootstrap.servers", options.brokers}, {"socket.nagle.disable", "true"}},
        security_of(options), defaults, users, fixed}) {
    set_all(config.get(), each);
  }
  // Failures are told through the channel's health and the supervisor's log.
  rd_kafka_conf_set_log_cb(config.get(), nullptr);
  return config;
}

kafka_handle make_client(rd_kafka_type_t type, kafka_config config) {
  std::array<char, 512> why{};
  kafka_handle client{rd_kafka_new(type, config.get(), why.data(), why.size())};
  if (!client) {
    throw error{errc::invalid_argument,
                fmt::format("cannot set up Kafka's client: {}", why.data())};
  }
  [[maybe_unused]] const auto* owned_by_client = config.release();
  return client;
}

kafka_topic find_topic(rd_kafka_t* client, const kafka_options& options) {
  const std::string action = fmt::format("find the topic \"{}\" on", options.topic);
  kafka_topic topic{rd_kafka_topic_new(client, options.topic.c_str(), nullptr)};
  check(topic ? RD_KAFKA_RESP_ERR_NO_ERROR : rd_kafka_last_error(), action);
  handle<const rd_kafka_metadata_t, rd_kafka_metadata_destroy> found;
  // Short, since a stop must wait for it. The supervisor tries again.
  const int wait = milliseconds_in(std::min<duration>(options.timeout, std::chrono::seconds{4}));
  check(rd_kafka_metadata(client, 0, topic.get(), out{found}, wait), action);
  check(found->topic_cnt == 1 ? found->topics->err : RD_KAFKA_RESP_ERR__UNKNOWN_TOPIC, action);
  return topic;
}

void check(rd_kafka_resp_err_t code, std::string_view action) {
  if (code != RD_KAFKA_RESP_ERR_NO_ERROR) {
    throw error{errc::connection_lost,
                fmt::format("cannot {} Kafka: {}", action, rd_kafka_err2str(code))};
  }
}

int milliseconds_in(duration length) noexcept {
  return static_cast<int>(std::clamp<std::int64_t>(
      std::chrono::ceil<std::chrono::milliseconds>(length).count(), 1, INT32_MAX));
}

} // namespace detail

namespace {

struct kafka_binding final : binding {
  setting_map settings() override {
    return {{"brokers", &options.brokers},
            {"topic", &options.topic},
            {"group", &options.group},
            {"timeout", &options.timeout},
            {"batch", &options.batch},
            {"user", &options.user},
            {"password", &options.password},
            {"mechanism", &options.mechanism},
            {"tls.enabled", &options.tls},
            {"tls.authority", &options.tls_authority},
            {"tls.certificate", &options.tls_certificate},
            {"tls.key", &options.tls_key},
            {"properties", &options.properties}};
  }

  source<record_batch> incoming(on_ready ready) override {
    return detail::read_topic(options, std::move(ready));
  }
  sink<record_batch> outgoing(on_ready ready) override {
    return detail::write_topic(options, std::move(ready));
  }

  kafka_options options;
};

} // namespace

source<record> kafka_source(kafka_options options, on_ready ready) {
  return detail::read_topic(std::move(options), std::move(ready)) | unpacked();
}

sink<record> kafka_sink(kafka_options options, on_ready ready) {
  return packed() | detail::write_topic(std::move(options), std::move(ready));
}

connector kafka_connector() {
  return make_connector("kafka", kafka_binding{});
}

} // namespace weir::messaging
