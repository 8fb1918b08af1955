#pragma once

#include "weir/remote/options.hpp"

#include <google/protobuf/message_lite.h>

#include <memory>

namespace grpc {
class Channel; // NOLINT(readability-identifier-naming)
} // namespace grpc

namespace weir::tool {

using proto = google::protobuf::MessageLite;

/// The way to one node. Every failure is thrown as a `std::runtime_error` that names the node.
class connection {
public:
  /// A call, whose members block. Destroying it cancels it.
  class call {
  public:
    call(const connection& to, const std::string& method, duration timeout);
    ~call();

    void write(const proto& message);

    /// Throws if the call ends instead.
    void read(proto& into);

    /// Says that there is no more to write, and waits for the call to end well.
    void finish();

    /// Answers the node's heartbeats, which gRPC does only while some thread waits in it.
    void keep_alive();

  private:
    struct state;

    const connection& to_;
    std::unique_ptr<state> state_;
  };

  connection(std::string address, const node_options& options, duration timeout);

  [[nodiscard]] const std::string& address() const noexcept { return address_; }

  template <class Reply>
  [[nodiscard]] Reply ask(const std::string& method, const proto& request) const {
    Reply reply;
    call once{*this, method, timeout_};
    once.write(request);
    once.read(reply);
    once.finish();
    return reply;
  }

private:
  std::string address_;
  duration timeout_;
  bool has_tls_;
  std::shared_ptr<grpc::Channel> channel_;
};

} // namespace weir::tool
