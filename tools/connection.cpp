#include "connection.hpp"

#include "weir/actors/error.hpp"
#include "weir/remote/detail/host_and_port.hpp"

#include <fmt/core.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>

#include <fstream>
#include <sstream>

namespace weir::tool {
namespace {

using std::chrono::system_clock;

std::string contents_of(const std::filesystem::path& path) {
  if (path.empty()) {
    throw std::runtime_error{"TLS needs all of --authority, --certificate and --key"};
  }
  const std::ifstream file{path};
  if (!file) {
    throw error::from_errno("cannot read " + path.string());
  }
  return (std::ostringstream{} << file.rdbuf()).str();
}

} // namespace

connection::connection(std::string address, const node_options& options, duration timeout)
    : address_{std::move(address)}, timeout_{timeout},
      has_tls_{!options.tls.authority.empty() || !options.tls.certificate.empty()
               || !options.tls.key.empty()} {
  // Each failure is to be one line.
  gpr_set_log_function([](gpr_log_func_args*) {});
  google::protobuf::SetLogHandler(nullptr);
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  arguments.SetInt(GRPC_ARG_SERVICE_CONFIG_DISABLE_RESOLUTION, 1);
  // So that a tap ends if its node freezes.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 5000);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  const tls_options& tls = options.tls;
  channel_ = grpc::CreateCustomChannel(
      detail::host_and_port{address_}.target(),
      has_tls_ ? grpc::SslCredentials({contents_of(tls.authority), contents_of(tls.key),
                                       contents_of(tls.certificate)})
               : grpc::InsecureChannelCredentials(),
      arguments);
}

struct connection::call::state {
  /// Waits for the one operation that is under way.
  bool completed() {
    void* tag = nullptr;
    bool ok = false;
    return queue.Next(&tag, &ok) && ok;
  }

  grpc::CompletionQueue queue;
  grpc::ClientContext context;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> stream;
  bool started = false;
};

connection::call::call(const connection& to, const std::string& method, duration timeout)
    : to_{to}, state_{std::make_unique<state>()} {
  if (timeout != forever) {
    state_->context.set_deadline(system_clock::now() + timeout);
  }
  state_->stream =
      grpc::GenericStub{to.channel_}.PrepareCall(&state_->context, method, &state_->queue);
  state_->stream->StartCall(this);
  state_->started = state_->completed();
}

connection::call::~call() {
  state_->context.TryCancel();
}

// A write that fails shows in the next read, with the reason.
void connection::call::write(const proto& message) {
  if (state_->started) {
    const grpc::Slice bytes{message.SerializeAsString()};
    state_->stream->Write(grpc::ByteBuffer{&bytes, 1}, this);
    state_->completed();
  }
}

void connection::call::read(proto& into) {
  grpc::ByteBuffer frame;
  state_->stream->Read(&frame, this);
  if (!state_->completed()) {
    finish();
    throw std::runtime_error{to_.address_ + " ended the call without an answer"};
  }
  if (grpc::Slice bytes; !frame.DumpToSingleSlice(&bytes).ok()
                         || !into.ParseFromArray(bytes.begin(), static_cast<int>(bytes.size()))) {
    throw std::runtime_error{to_.address_ + " gave an answer that could not be read"};
  }
}

void connection::call::finish() {
  if (state_->started) {
    state_->stream->WritesDone(this);
    state_->completed();
  }
  grpc::Status status;
  state_->stream->Finish(&status, this);
  state_->completed();
  const bool from_weir = state_->context.GetServerTrailingMetadata().contains("weir-code");
  if (status.error_code() == grpc::UNAVAILABLE && !from_weir) {
    throw std::runtime_error{fmt::format("cannot reach {} {} TLS: {}", to_.address_,
                                         to_.has_tls_ ? "with" : "without",
                                         status.error_message())};
  }
  if (status.error_code() == grpc::DEADLINE_EXCEEDED) {
    throw std::runtime_error{to_.address_ + " gave no answer within " + to_string(to_.timeout_)};
  }
  if (status.error_code() == grpc::UNIMPLEMENTED) {
    throw std::runtime_error{"the server at " + to_.address_ + " is not a Weir node"};
  }
  if (!status.ok()) {
    throw std::runtime_error{to_.address_ + ": " + status.error_message()};
  }
}

void connection::call::keep_alive() {
  void* tag = nullptr;
  bool ok = false;
  state_->queue.AsyncNext(&tag, &ok, system_clock::now() + std::chrono::milliseconds{1});
}

} // namespace weir::tool
