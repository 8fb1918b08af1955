// A server-streaming gRPC call written by hand. Built twice: with BATCH_SIZE readings a message,
// and with one. Both ends reuse one message, so neither allocates for a reading.

#include "support/harness.hpp"

#include <fmt/core.h>
#include <grpc/feed.grpc.pb.h>
#include <grpcpp/grpcpp.h>

#include <algorithm>

namespace bench {
namespace {

constexpr std::uint64_t batch_size = BATCH_SIZE;

class feed final : public Feed::Service {
public:
  explicit feed(std::uint64_t size) : size_{size} {}

  grpc::Status Singly(grpc::ServerContext*, const Subscribe*,
                      grpc::ServerWriter<Reading>* out) override {
    Reading reading;
    for (std::uint64_t sequence = 0; sequence < size_; ++sequence) {
      fill(reading, sequence);
      if (!out->Write(reading))
        return grpc::Status::CANCELLED;
    }
    return grpc::Status::OK;
  }

  grpc::Status Batched(grpc::ServerContext*, const Subscribe*,
                       grpc::ServerWriter<Batch>* out) override {
    Batch batch;
    for (std::uint64_t sequence = 0; sequence < size_; batch.Clear()) {
      for (const auto end = std::min(size_, sequence + batch_size); sequence < end; ++sequence)
        fill(*batch.add_readings(), sequence);
      if (!out->Write(batch))
        return grpc::Status::CANCELLED;
    }
    return grpc::Status::OK;
  }

private:
  std::uint64_t size_;
};

void serve(std::uint64_t size) {
  feed service{size};
  int port = 0;
  const auto server = grpc::ServerBuilder{}
                          .AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port)
                          .AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0)
                          .RegisterService(&service)
                          .BuildAndStart();
  serve_on(static_cast<std::uint16_t>(port));
}

template <class Message, class Consumer>
void drain(std::unique_ptr<grpc::ClientReader<Message>> in, Consumer consume) {
  for (Message message; in->Read(&message);)
    consume(message);
  if (const auto status = in->Finish(); !status.ok())
    throw std::runtime_error{"the call failed: " + status.error_message()};
}

double remote_stream(std::uint64_t size) {
  const server_process server{"remote-stream", size};
  grpc::ChannelArguments direct;
  direct.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  Feed::Stub stub{grpc::CreateCustomChannel(fmt::format("ipv4:127.0.0.1:{}", server.port()),
                                            grpc::InsecureChannelCredentials(), direct)};
  grpc::ClientContext call;
  std::uint64_t sum = 0;
  const auto add = [&](const Reading& reading) { sum += reading.sequence(); };

  const stopwatch watch;
  if constexpr (batch_size == 1)
    drain(stub.Singly(&call, {}), add);
  else
    drain(stub.Batched(&call, {}),
          [&](const Batch& batch) { std::ranges::for_each(batch.readings(), add); });
  check("the sum", sum, sum_below(size));
  return watch.per_second(size);
}

} // namespace
} // namespace bench

int main(int argc, char** argv) {
  return bench::run(argc, argv, "gRPC " + grpc::Version(),
                    {{"remote-stream", bench::remote_stream, bench::serve}});
}
