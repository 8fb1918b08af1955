#pragma once

#include "weir/messaging/connector.hpp"

namespace weir::messaging {

struct kafka_options {
  /// `HOST:PORT`, or several with commas between.
  std::string brokers = "127.0.0.1:9092";
  std::string topic{};

  /// The consumer group, for reading. A new one starts at the earliest offset.
  std::string group{};

  /// For finding the topic, and for storing each batch.
  duration timeout = std::chrono::seconds{30};

  /// The most in one write, up to 8 MiB, which waits for every partition. A read takes up to 4,096.
  std::size_t batch = 262'144;

  /// A user turns SASL on.
  std::string user{};
  std::string password{};
  std::string mechanism = "PLAIN";

  /// PEM files. Any of them turns TLS on, as does `tls`, which trusts the system's authorities.
  bool tls = false;
  std::filesystem::path tls_authority{};
  std::filesystem::path tls_certificate{};
  std::filesystem::path tls_key{};

  /// More of librdkafka's properties, each as `name=value`.
  std::vector<std::string> properties{};
};

/// Reads as a member of the group. An offset is committed only once all before it in its partition
/// are acknowledged. A refusal fails the stream, so that the next run starts from that offset.
source<record> kafka_source(kafka_options options, on_ready ready = {});

/// Acknowledges each record once all in-sync replicas have it. The key chooses the partition.
sink<record> kafka_sink(kafka_options options, on_ready ready = {});

/// `kafka`.
connector kafka_connector();

} // namespace weir::messaging
