#include "connection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

namespace weir::messaging {
namespace detail {
namespace {

std::string stream_named_after(std::string subject) {
  std::ranges::replace_if(
      subject, [](unsigned char each) { return std::isalnum(each) == 0 && each != '-'; }, '_');
  return subject;
}

/// The library's longer texts can repeat a URL with its password, so only the status is told.
void check_setting(natsStatus status, std::string_view name) {
  if (status != NATS_OK) {
    throw error{errc::invalid_argument, fmt::format("NATS cannot use the setting {}: {}", name,
                                                    natsStatus_GetText(status))};
  }
}

void set_servers(natsOptions* into, const std::string& list) {
  std::vector<std::string> urls;
  std::istringstream items{list};
  for (std::string url; std::getline(items >> std::ws, url, ',');) {
    urls.push_back(url.substr(0, url.find_last_not_of(' ') + 1));
  }
  std::vector<const char*> pointers(urls.size());
  std::ranges::transform(urls, pointers.begin(), &std::string::c_str);
  check_setting(natsOptions_SetServers(into, pointers.data(), static_cast<int>(urls.size())),
                "url");
}

void set_security(natsOptions* into, const nats_options& from) {
  if (!from.user.empty()) {
    check_setting(natsOptions_SetUserInfo(into, from.user.c_str(), from.password.c_str()), "user");
  }
  if (!from.token.empty()) {
    check_setting(natsOptions_SetToken(into, from.token.c_str()), "token");
  }
  if (!from.credentials.empty()) {
    check_setting(natsOptions_SetUserCredentialsFromFiles(into, from.credentials.c_str(), nullptr),
                  "credentials");
  }
  if (from.url.find("tls://") != std::string::npos || !from.tls_authority.empty()
      || !from.tls_certificate.empty() || !from.tls_key.empty()) {
    check_setting(natsOptions_SetSecure(into, true), "tls");
  }
  if (!from.tls_authority.empty()) {
    check_setting(natsOptions_LoadCATrustedCertificates(into, from.tls_authority.c_str()),
                  "tls.authority");
  }
  if (!from.tls_certificate.empty() || !from.tls_key.empty()) {
    check_setting(
        natsOptions_LoadCertificatesChain(into, from.tls_certificate.c_str(), from.tls_key.c_str()),
        "tls.certificate with tls.key");
  }
}

} // namespace

void check(natsStatus status, std::string_view action) {
  if (status != NATS_OK) {
    throw error{errc::connection_lost,
                fmt::format("cannot {} NATS: {}", action, natsStatus_GetText(status))};
  }
}

void expect_subject(const nats_options& options) {
  require_setting(options.url, "url");
  require_setting(options.subject, "subject");
  if (std::ranges::any_of(options.subject, [](unsigned char each) { return each <= ' '; })) {
    throw error{errc::invalid_argument, "a subject cannot hold spaces or control characters"};
  }
  if (std::min(options.timeout, options.ack_wait) < std::chrono::milliseconds{1}) {
    throw error{errc::invalid_argument, "timeout and ack_wait must be at least 1ms"};
  }
}

nats_connection::nats_connection(const nats_options& options)
    : stream_{options.stream.empty() ? stream_named_after(options.subject) : options.stream},
      timeout_ms_{std::chrono::ceil<std::chrono::milliseconds>(options.timeout).count()} {
  connect(options);
  jsOptions waits;
  jsOptions_Init(&waits);
  waits.Wait = timeout_ms_;
  check(natsConnection_JetStream(out{jetstream_}, get(), &waits), "use JetStream on");
  ensure_stream(options.subject);
}

void nats_connection::connect(const nats_options& options) {
  handle<natsOptions, natsOptions_Destroy> chosen;
  check(natsOptions_Create(out{chosen}), "set up");
  set_servers(chosen.get(), options.url);
  set_security(chosen.get(), options);
  natsOptions_SetAllowReconnect(chosen.get(), false);
  natsOptions_SetTimeout(chosen.get(), timeout_ms_);
  natsOptions_SetWriteDeadline(chosen.get(), timeout_ms_);
  natsOptions_SetPingInterval(chosen.get(), timeout_ms_);
  const natsStatus status = natsConnection_Connect(out{connection_}, chosen.get());
  if (status == NATS_INVALID_ARG) {
    check_setting(status, "url");
  }
  if (status != NATS_OK) {
    throw error{errc::unreachable,
                fmt::format("cannot connect to NATS: {}", natsStatus_GetText(status))};
  }
}

void nats_connection::ensure_stream(const std::string& subject) {
  jsErrCode code{};
  handle<jsStreamInfo, jsStreamInfo_Destroy> info;
  natsStatus status = js_GetStreamInfo(out{info}, jetstream(), stream_.c_str(), nullptr, &code);
  if (status == NATS_NOT_FOUND) {
    const char* subjects = subject.c_str();
    jsStreamConfig made;
    jsStreamConfig_Init(&made);
    made.Name = stream_.c_str();
    made.Subjects = &subjects;
    made.SubjectsLen = 1;
    status = js_AddStream(out{info}, jetstream(), &made, nullptr, &code);
  }
  check_request(status, code, fmt::format("find or make the stream \"{}\" on", stream_));
}

void nats_connection::check_request(natsStatus status, jsErrCode code, std::string_view action) {
  const bool passing = code == JSClusterNotAvailErr || code == JSClusterNotLeaderErr;
  if (status == NATS_INVALID_ARG || (status == NATS_ERR && !passing)) {
    throw error{errc::invalid_argument,
                fmt::format("cannot {} NATS: {}", action, nats_GetLastError(nullptr))};
  }
  check(status, action);
}

} // namespace detail

namespace {

struct nats_binding final : binding {
  setting_map settings() override {
    return {{"url", &options.url},
            {"subject", &options.subject},
            {"stream", &options.stream},
            {"group", &options.group},
            {"ack_wait", &options.ack_wait},
            {"timeout", &options.timeout},
            {"batch", &options.batch},
            {"user", &options.user},
            {"password", &options.password},
            {"token", &options.token},
            {"credentials", &options.credentials},
            {"tls.authority", &options.tls_authority},
            {"tls.certificate", &options.tls_certificate},
            {"tls.key", &options.tls_key}};
  }

  source<record_batch> incoming(on_ready ready) override {
    return detail::read_subject(options, std::move(ready));
  }
  sink<record_batch> outgoing(on_ready ready) override {
    return detail::write_subject(options, std::move(ready));
  }

  nats_options options;
};

} // namespace

source<record> nats_source(nats_options options, on_ready ready) {
  return detail::read_subject(std::move(options), std::move(ready)) | unpacked();
}

sink<record> nats_sink(nats_options options, on_ready ready) {
  return packed() | detail::write_subject(std::move(options), std::move(ready));
}

connector nats_connector() {
  return make_connector("nats", nats_binding{});
}

} // namespace weir::messaging
