#include "grpc_transport.hpp"

#include "address.hpp"
#include "event_loop.hpp"
#include "raw_methods.hpp"
#include "settings.hpp"

#include "weir/actors/detail/shortage.hpp"
#include "weir/actors/engine.hpp"
#include "weir/streams/detail/port.hpp"

#include <absl/synchronization/mutex.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

namespace weir::detail {
namespace {

/// Unused connections that are kept for the next call.
constexpr std::size_t max_idle_channels = 64;

/// More than a node takes to start. gRPC aborts if it cannot open its own.
constexpr std::size_t descriptors_to_start = 16;

class grpc_transport final : public wire::transport {
public:
  grpc_transport(const node_options& options, engine& workers)
      : options_{options}, settings_{options}, workers_{workers} {}
  ~grpc_transport() override { close(duration::zero()); }

  std::string listen() override {
    check_listening(options_);
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    host_and_port address{options_.listen};
    // gRPC 1.51 stops accepting for good once it has met a shortage of descriptors.
    port_.emplace(tcp_address{address.host, address.port});
    rehearse();
    grpc::ServerBuilder builder;
    connections_ = builder.experimental().AddExternalConnectionAcceptor(
        grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD,
        settings_.server_credentials);
    settings_.apply_to(builder);
    for (std::size_t each = 0; each < methods_.size(); ++each) {
      const auto which = static_cast<wire::method>(each);
      raw_service& service = which == wire::method::health    ? health_service_
                             : which == wire::method::inspect ? inspection_service_
                                                              : node_service_;
      methods_[each] = {&service, service.add(method_names[each]), nullptr,
                        [this, each, which](bool ok) { arrive(methods_[each], which, ok); }};
    }
    builder.RegisterService(&node_service_)
        .RegisterService(&health_service_)
        .RegisterService(&inspection_service_);
    queue_ = builder.AddCompletionQueue();
    server_ = builder.BuildAndStart();
    if (!server_) {
      throw error{errc::io, "cannot listen on " + options_.listen};
    }
    address.port = port_->number();
    return address.text();
  }

  void serve(std::function<void(wire::incoming_call)> accept) override {
    accept_ = std::move(accept);
    for (raw_method& each : methods_) {
      await_call(each);
    }
    events_.emplace(*queue_, &workers_);
    port_->serve([this](descriptor accepted) {
      settings_.apply_to(accepted);
      grpc::experimental::ExternalConnectionAcceptor::NewConnectionParameters connection;
      connection.fd = accepted.release();
      connections_->HandleNewConnection(&connection);
    });
  }

  std::shared_ptr<wire::call> dial(const std::string& address, wire::method which) override {
    auto channel = channel_to(address);
    // Forgetting a broken channel makes the next call connect at once, not after gRPC's backoff.
    auto call = std::make_shared<client_call>(
        calls_, channel, method_names[static_cast<std::size_t>(which)], *queue_,
        [this, address, broken = channel.get()] { forget(address, broken); });
    return calls_.add(call, false) ? call : nullptr;
  }

  void close(duration patience) noexcept override {
    std::call_once(closed_, [&] {
      port_.reset();
      if (!events_) {
        return;
      }
      calls_.close(later(std::chrono::steady_clock::now(), patience));
      {
        const std::scoped_lock lock{mutex_};
        channels_.clear();
      }
      // Within its deadline the server waits for clients to confirm that they have read everything.
      server_->Shutdown(
          std::chrono::system_clock::now()
          + std::chrono::duration_cast<std::chrono::system_clock::duration>(patience));
      // The queue may shut only when nothing more can start on it.
      all_requests_failed_.wait_until(never);
      calls_.close(time_point{});
      events_.reset();
      server_ = nullptr;
      accept_ = nullptr;
    });
  }

private:
  // gRPC tells whether it can use the credentials only when it opens a port itself. That is also
  // when it learns whether there is IPv6, which it never asks again.
  void rehearse() const {
    host_and_port any_port{options_.listen};
    any_port.port = 0;
    if (!grpc::ServerBuilder{}
             .AddListeningPort(any_port.text(), settings_.server_credentials)
             .BuildAndStart()) {
      throw error{errc::io, "cannot listen on " + options_.listen
                                + (options_.tls.key.empty()
                                       ? ""
                                       : ": check that the TLS key matches the certificate")};
    }
  }

  void await_call(raw_method& method) {
    method.next = std::make_shared<server_call>(calls_, *queue_);
    method.service->request(method.index, *method.next, *queue_, &method.arrived);
  }

  void arrive(raw_method& method, wire::method which, bool ok) {
    const auto call = std::move(method.next);
    if (!ok) {
      if (++failed_requests_ == methods_.size()) {
        all_requests_failed_.open();
      }
      return;
    }
    await_call(method);
    calls_.add(call, true);
    const auto deadline = call->context.deadline();
    accept_({which, call, call->context.peer(),
             deadline == decltype(deadline)::max()
                 ? forever
                 : duration{deadline - std::chrono::system_clock::now()}});
  }

  std::shared_ptr<grpc::Channel> channel_to(const std::string& address) {
    const std::scoped_lock lock{mutex_};
    if (channels_.size() > max_idle_channels && !channels_.contains(address)) {
      std::erase_if(channels_, [](const auto& each) { return each.second.use_count() == 1; });
    }
    auto& channel = channels_[address];
    if (!channel) {
      channel =
          grpc::CreateCustomChannel(host_and_port{address}.target(), settings_.channel_credentials,
                                    settings_.channel_arguments);
    }
    return channel;
  }

  void forget(const std::string& address, const grpc::Channel* broken) {
    const std::scoped_lock lock{mutex_};
    if (const auto found = channels_.find(address);
        found != channels_.end() && found->second.get() == broken) {
      channels_.erase(found);
    }
  }

  node_options options_;
  grpc_settings settings_;
  engine& workers_;
  std::function<void(wire::incoming_call)> accept_;
  open_calls calls_;
  std::unique_ptr<grpc::ServerCompletionQueue> queue_;
  raw_service node_service_;
  raw_service health_service_;
  raw_service inspection_service_;
  std::array<raw_method, method_names.size()> methods_;
  std::unique_ptr<grpc::Server> server_;
  std::unique_ptr<grpc::experimental::ExternalConnectionAcceptor> connections_;
  std::optional<port> port_;
  std::optional<event_loop> events_;
  std::once_flag closed_;
  std::size_t failed_requests_ = 0;
  gate all_requests_failed_;

  std::mutex mutex_;
  std::unordered_map<std::string, std::shared_ptr<grpc::Channel>> channels_;
};

} // namespace

std::unique_ptr<wire::transport> make_grpc_transport(const node_options& options, engine& workers) {
  if (!has_spare_descriptors(descriptors_to_start)) {
    throw error::from_errno("cannot start a node");
  }
  // Debian's Abseil is a debug build, which records every lock that gRPC takes in one global graph.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  return std::make_unique<grpc_transport>(options, workers);
}

} // namespace weir::detail
