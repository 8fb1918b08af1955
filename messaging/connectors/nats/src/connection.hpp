#pragma once

#include "weir/connectors/nats.hpp"
#include "weir/messaging/detail/handle.hpp"

#include <nats/nats.h>

namespace weir::messaging::detail {

inline constexpr const char* nats_key_header = "Weir-Key";

using nats_message = handle<natsMsg, natsMsg_Destroy>;
using nats_subscription = handle<natsSubscription, natsSubscription_Destroy>;

/// Throws `errc::connection_lost` unless `status` is `NATS_OK`.
void check(natsStatus status, std::string_view action);

/// Throws unless the options have what both directions need.
void expect_subject(const nats_options& options);

/// A connection to a server that has the stream. It never reconnects: the run fails instead, so
/// that the channel's health shows it and nothing waits in the library's buffers.
class nats_connection {
public:
  explicit nats_connection(const nats_options& options);

  [[nodiscard]] natsConnection* get() const noexcept { return connection_.get(); }
  [[nodiscard]] jsCtx* jetstream() const noexcept { return jetstream_.get(); }
  [[nodiscard]] const std::string& stream() const noexcept { return stream_; }
  [[nodiscard]] std::int64_t timeout_ms() const noexcept { return timeout_ms_; }

  /// For a request to JetStream, which may refuse it for good.
  static void check_request(natsStatus status, jsErrCode code, std::string_view action);

private:
  void connect(const nats_options& options);
  void ensure_stream(const std::string& subject);

  std::string stream_;
  std::int64_t timeout_ms_;
  handle<natsConnection, natsConnection_Destroy> connection_;
  handle<jsCtx, jsCtx_Destroy> jetstream_;
};

source<record_batch> read_subject(nats_options options, on_ready ready);
sink<record_batch> write_subject(nats_options options, on_ready ready);

} // namespace weir::messaging::detail
