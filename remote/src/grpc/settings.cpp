#include "settings.hpp"

#include "weir/actors/error.hpp"

#include <grpcpp/resource_quota.h>

#include <netinet/in.h>
#include <netinet/tcp.h>

#include <fstream>
#include <sstream>

namespace weir::detail {
namespace {

/// A frame may hold a full batch besides the message that ends it.
constexpr std::size_t frame_slack_bytes = std::size_t{1024} * 1024;

/// How long a connection with no call may stay.
constexpr int max_idle_ms = 60'000;

/// gRPC's shortest timeout for connecting.
constexpr std::chrono::milliseconds min_failure_timeout{100};

/// Reflection takes a thread for each call, and is outside the node's own limits.
constexpr int max_reflection_threads = 8;

int clamped(std::uint64_t value) {
  return static_cast<int>(std::min<std::uint64_t>(value, INT_MAX));
}

std::string read_pem(const std::filesystem::path& path, const std::string& what) {
  if (path.empty()) {
    throw error{errc::invalid_argument,
                "TLS needs an authority, a certificate and a key, but tls." + what + " is not set"};
  }
  const std::ifstream file{path};
  if (!file) {
    throw error::from_errno("cannot read tls." + what + " " + path.string());
  }
  std::string text = (std::ostringstream{} << file.rdbuf()).str();
  if (text.find("-----BEGIN ") == std::string::npos) {
    throw error{errc::bad_input, "tls." + what + " " + path.string() + " is not a PEM file"};
  }
  return text;
}

} // namespace

grpc::ChannelArguments direct_dialling() {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);         // It would obey http_proxy.
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);            // Nothing may be sent twice.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1); // Nor share a failed connection.
  arguments.SetInt(GRPC_ARG_SERVICE_CONFIG_DISABLE_RESOLUTION, 1);
  return arguments;
}

grpc_settings::grpc_settings(const node_options& options)
    : failure_timeout_ms_{clamped(
          static_cast<std::uint64_t>(options.failure_timeout / std::chrono::milliseconds{1}))} {
  if (options.failure_timeout < min_failure_timeout) {
    throw error{errc::invalid_argument,
                "failure_timeout must be at least " + to_string(min_failure_timeout)};
  }
  if (const tls_options& tls = options.tls;
      tls.authority.empty() && tls.certificate.empty() && tls.key.empty()) {
    server_credentials = grpc::InsecureServerCredentials();
    channel_credentials = grpc::InsecureChannelCredentials();
  } else {
    const grpc::SslCredentialsOptions own{read_pem(tls.authority, "authority"),
                                          read_pem(tls.key, "key"),
                                          read_pem(tls.certificate, "certificate")};
    grpc::SslServerCredentialsOptions serving{
        GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY};
    serving.pem_root_certs = own.pem_root_certs;
    serving.pem_key_cert_pairs.push_back({own.pem_private_key, own.pem_cert_chain});
    server_credentials = grpc::SslServerCredentials(serving);
    channel_credentials = grpc::SslCredentials(own);
  }

  // HTTP/2 pings are the heartbeat. They share no queue with any call. Where a full socket holds a
  // ping back, the kernel gives up instead: gRPC sets TCP_USER_TIMEOUT to the same timeout.
  both_sides_ = {
      {GRPC_ARG_KEEPALIVE_TIME_MS, failure_timeout_ms_ / 4},
      {GRPC_ARG_KEEPALIVE_TIMEOUT_MS, ping_timeout_ms()},
      {GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0},
      {GRPC_ARG_MAX_RECEIVE_MESSAGE_LENGTH,
       clamped(std::min<std::size_t>(options.max_message_bytes, INT_MAX) + frame_slack_bytes)},
      {GRPC_ARG_ENABLE_CHANNELZ, 0},
  };
  channel_arguments = direct_dialling();
  for (const auto& [name, value] : both_sides_) {
    channel_arguments.SetInt(name, value);
  }
  channel_arguments.SetInt(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS,
                           failure_timeout_ms_); // The connect timeout.
}

void grpc_settings::apply_to(grpc::ServerBuilder& builder) const {
  for (const auto& [name, value] : both_sides_) {
    builder.AddChannelArgument(name, value);
  }
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0); // It would hang up on heartbeats.
  builder.AddChannelArgument(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, failure_timeout_ms_);
  builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_IDLE_MS, max_idle_ms);
  builder.SetResourceQuota(grpc::ResourceQuota{}.SetMaxThreads(max_reflection_threads));
  // gRPC would inflate a message, to any size, before it checked the limit.
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false);
}

void grpc_settings::apply_to(const descriptor& accepted) const {
  for (const auto& [name, value] :
       {std::pair{TCP_NODELAY, 1}, {TCP_USER_TIMEOUT, ping_timeout_ms()}}) {
    ::setsockopt(accepted.get(), IPPROTO_TCP, name, &value, sizeof(value));
  }
}

} // namespace weir::detail
