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

  grpc::Status Large(grpc::ServerContext*, const Subscribe*,
                     grpc::ServerWriter<Reading>* out) override {
    Reading reading;
    for (std::uint64_t sequence = 0; sequence < size_; ++sequence) {
      fill(reading, sequence);
      reading.mutable_station()->resize(large_bytes, ' ');
      if (!out->Write(reading))
        return grpc::Status::CANCELLED;
    }
    return grpc::Status::OK;
  }

  grpc::Status Increment(grpc::ServerContext*, const Question* question, Total* total) override {
    total->set_value(question->value() + 1);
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

/// Times `work(stub)`, which gives a sum, against a server in another process.
template <class Work>
double time_client(std::string_view name, std::uint64_t size, std::uint64_t expected, Work work) {
  const server_process server{name, size};
  grpc::ChannelArguments direct;
  direct.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  Feed::Stub stub{grpc::CreateCustomChannel(fmt::format("ipv4:127.0.0.1:{}", server.port()),
                                            grpc::InsecureChannelCredentials(), direct)};
  const stopwatch watch;
  check("the sum", work(stub), expected);
  return watch.per_second(size);
}

template <bool Large>
double remote_stream(std::uint64_t size) {
  return time_client("remote-stream", size, sum_below(size), [](Feed::Stub& stub) {
    grpc::ClientContext call;
    std::uint64_t sum = 0;
    const auto add = [&](const Reading& reading) { sum += reading.sequence(); };
    if constexpr (Large)
      drain(stub.Large(&call, {}), add);
    else if constexpr (batch_size == 1)
      drain(stub.Singly(&call, {}), add);
    else
      drain(stub.Batched(&call, {}),
            [&](const Batch& batch) { std::ranges::for_each(batch.readings(), add); });
    return sum;
  });
}

double remote_ask(std::uint64_t size) {
  return time_client("remote-ask", size, sum_below(size + 1), [size](Feed::Stub& stub) {
    std::uint64_t sum = 0;
    Question question;
    for (Total total; question.value() < size; question.set_value(question.value() + 1)) {
      grpc::ClientContext call;
      call.set_deadline(std::chrono::system_clock::now() + std::chrono::seconds{5});
      sum += stub.Increment(&call, question, &total).ok() ? total.value() : 0;
    }
    return sum;
  });
}

} // namespace
} // namespace bench

int main(int argc, char** argv) {
  return bench::run(argc, argv, "gRPC " + grpc::Version(),
                    {{"remote-stream", bench::remote_stream<false>, bench::serve},
                     {"remote-64k", bench::remote_stream<true>},
                     {"remote-ask", bench::remote_ask, bench::serve}});
}
