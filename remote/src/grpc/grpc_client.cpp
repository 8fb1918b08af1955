#include "weir/remote/detail/grpc_client.hpp"

#include "address.hpp"
#include "event_loop.hpp"
#include "settings.hpp"
#include "sides.hpp"

#include <fmt/core.h>
#include <grpcpp/create_channel.h>

#include <deque>
#include <mutex>

namespace weir::detail {
namespace {

/// Hears one call, and keeps its replies until they are asked for.
class reply_queue final : public wire::call_listener {
public:
  reply_queue(const client_call& heard, std::string server)
      : call_{heard}, server_{std::move(server)} {}

  void received(std::string bytes) override {
    const std::scoped_lock lock{mutex_};
    waiter_.wanted() ? void(waiter_.set(std::move(bytes))) : replies_.push_back(std::move(bytes));
  }

  void ended(const result<void>& outcome) override {
    const std::scoped_lock lock{mutex_};
    end_ = error{call_.status().error_code() == grpc::NOT_FOUND ? errc::not_found
                                                                : errc::connection_lost,
                 fmt::format("{}: {}", server_,
                             outcome ? "it ended the call" : call_.status().error_message())};
    waiter_.fail(*end_);
  }

  future<std::string> next() {
    auto [reply, outcome] = make_promise<std::string>();
    const std::scoped_lock lock{mutex_};
    waiter_ = std::move(reply);
    if (!replies_.empty()) {
      waiter_.set(std::move(replies_.front()));
      replies_.pop_front();
    } else if (end_) {
      waiter_.fail(*end_);
    }
    return std::move(outcome);
  }

private:
  const client_call& call_;
  std::string server_;

  std::mutex mutex_;
  std::deque<std::string> replies_;
  promise<std::string> waiter_;
  std::optional<error> end_;
};

class started_call final : public grpc_replies {
public:
  started_call(std::shared_ptr<client_call> call, std::string server)
      : call_{std::move(call)}, replies_{std::make_shared<reply_queue>(*call_, std::move(server))} {
    call_->start(replies_);
  }

  started_call(const started_call&) = delete;
  started_call& operator=(const started_call&) = delete;
  ~started_call() override { call_->cancel(); }

  future<std::string> next() override { return replies_->next(); }
  void cancel() override { call_->cancel(); }

private:
  std::shared_ptr<client_call> call_;
  std::shared_ptr<reply_queue> replies_;
};

class rotating_client final : public grpc_client {
public:
  explicit rotating_client(grpc_service service)
      : service_{std::move(service)},
        endpoints_{service_.endpoints.begin(), service_.endpoints.end()},
        credentials_{grpc_settings{{.tls = service_.tls}}.channel_credentials} {
    arguments_.SetMaxReceiveMessageSize(-1);
  }

  rotating_client(const rotating_client&) = delete;
  rotating_client& operator=(const rotating_client&) = delete;
  ~rotating_client() override { calls_.close(time_point{}); }

  // On the wire, a unary call is a stream of one.
  std::unique_ptr<grpc_replies> call(const char* method, const std::string& request,
                                     duration timeout) override {
    const host_and_port& endpoint = endpoints_[turn_ % endpoints_.size()];
    if (!channel_) {
      channel_ = grpc::CreateCustomChannel(endpoint.target(), credentials_, arguments_);
    }
    const auto made = std::make_shared<client_call>(calls_, channel_, method, queue_, [] {});
    for (const auto& [name, value] : service_.headers) {
      made->context().AddMetadata(name, value);
    }
    if (timeout != forever) {
      made->context().set_deadline(std::chrono::system_clock::now() + timeout);
    }
    calls_.add(made, false);
    auto started = std::make_unique<started_call>(made, service_.name + " at " + endpoint.text());
    made->send(std::make_shared<const std::string>(request));
    if (timeout != forever) {
      made->finish({});
    }
    return started;
  }

  // With a new channel each time, so that gRPC's own backoff, which grows to minutes, never
  // applies.
  void move_on() override {
    ++turn_;
    channel_ = nullptr;
  }

private:
  grpc_service service_;
  std::vector<host_and_port> endpoints_;
  std::shared_ptr<grpc::ChannelCredentials> credentials_;
  // With no pings: servers hang up on frequent ones, and a deadline finds a dead server.
  grpc::ChannelArguments arguments_ = direct_dialling();
  grpc::CompletionQueue queue_;
  event_loop events_{queue_, nullptr};
  open_calls calls_;
  std::shared_ptr<grpc::Channel> channel_;
  std::size_t turn_ = 0;
};

} // namespace

std::unique_ptr<grpc_client> make_grpc_client(grpc_service service) {
  return std::make_unique<rotating_client>(std::move(service));
}

} // namespace weir::detail
