#pragma once

#include "call_base.hpp"

#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/server_context.h>

// How the dialling and the answering side of a call differ.
namespace weir::detail {

class client_call final : public call_base {
public:
  /// `broken` is told if the connection fails.
  client_call(open_calls& owner, std::shared_ptr<grpc::Channel> channel, const char* method,
              grpc::CompletionQueue& queue, std::function<void()> broken);

  void cancel() override { context_.TryCancel(); }
  [[nodiscard]] std::string caller() const override;

  /// For a server that is not a node: the first before `start`, the second once it has ended.
  [[nodiscard]] grpc::ClientContext& context() noexcept { return context_; }
  [[nodiscard]] const grpc::Status& status() const noexcept { return status_; }

private:
  void begin() override;
  void begin_read(grpc::ByteBuffer& into, void* tag) override { stream_->Read(&into, tag); }
  void begin_write(const grpc::ByteBuffer& bytes, void* tag) override {
    stream_->Write(bytes, tag);
  }
  void begin_finish(const result<void>& /*outcome*/, void* tag) override {
    stream_->WritesDone(tag);
  }
  void reads_ended() override;

  std::shared_ptr<grpc::Channel> channel_;
  const char* method_;
  std::function<void()> broken_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> stream_;
  grpc::Status status_;
  completion started_;
  completion status_known_;
};

class server_call final : public call_base {
public:
  server_call(open_calls& owner, grpc::CompletionQueue& queue);

  void cancel() override { context.TryCancel(); }
  [[nodiscard]] std::string caller() const override;

  grpc::ServerContext context;
  grpc::ServerAsyncReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer> stream{&context};

private:
  void begin() override { opened(); }
  void begin_read(grpc::ByteBuffer& into, void* tag) override { stream.Read(&into, tag); }
  void begin_write(const grpc::ByteBuffer& bytes, void* tag) override { stream.Write(bytes, tag); }
  void begin_finish(const result<void>& outcome, void* tag) override;
  void reads_ended() override {}

  completion done_;
};

} // namespace weir::detail
