#pragma once

#include "weir/messaging/connector.hpp"

namespace weir::messaging {

struct nats_options {
  /// One server, or several with commas between. `tls://` requires TLS.
  std::string url = "nats://127.0.0.1:4222";
  std::string subject{};

  /// The JetStream stream that holds the subject. By default it is named after the subject. If it
  /// does not exist it is made, on disk and without limits.
  std::string stream{};

  /// The durable consumer, for reading. Readers in one group share the messages.
  std::string group{};

  /// After this long, the messages of a reader that has died go to another.
  duration ack_wait = std::chrono::seconds{30};

  /// For connecting, and for each answer from the server.
  duration timeout = std::chrono::seconds{10};

  /// The most in one write, or fetched ahead of the reader.
  std::size_t batch = 8192;

  std::string user{};
  std::string password{};
  std::string token{};
  std::filesystem::path credentials{}; ///< A `.creds` file.

  /// PEM files. Any of them turns TLS on.
  std::filesystem::path tls_authority{};
  std::filesystem::path tls_certificate{};
  std::filesystem::path tls_key{};
};

/// Pulls from a durable consumer as there is demand. A refused message comes again after a second.
source<record> nats_source(nats_options options, on_ready ready = {});

/// Acknowledges each record once the stream has stored it. The key travels as the header
/// `Weir-Key`.
sink<record> nats_sink(nats_options options, on_ready ready = {});

/// `nats`.
connector nats_connector();

} // namespace weir::messaging
