#include "sides.hpp"

#include "metadata.hpp"

#include <grpcpp/channel.h>

namespace weir::detail {

client_call::client_call(open_calls& owner, std::shared_ptr<grpc::Channel> channel,
                         const char* method, grpc::CompletionQueue& queue,
                         std::function<void()> broken)
    : call_base{owner, queue}, channel_{std::move(channel)}, method_{method},
      broken_{std::move(broken)} {
}

std::string client_call::caller() const {
  return certified_name(context_.auth_context());
}

void client_call::begin() {
  stream_ = grpc::GenericStub{channel_}.PrepareCall(&context_, method_, &queue_);
  stream_->StartCall(expect(started_, [this](bool ok) { ok ? opened() : reads_ended(); }));
}

void client_call::reads_ended() {
  can_write_ = false;
  stream_->Finish(&status_, expect(status_known_, [this](bool) {
    if (!status_.ok()) {
      outcome_ = tl::make_unexpected(failure_of(status_, context_));
    }
    if (status_.error_code() == grpc::UNAVAILABLE) {
      broken_();
    }
  }));
}

server_call::server_call(open_calls& owner, grpc::CompletionQueue& queue)
    : call_base{owner, queue} {
  context.AsyncNotifyWhenDone(expect(done_, [this](bool) {
    can_write_ = false;
    if (context.IsCancelled()) {
      outcome_ = tl::make_unexpected(error{errc::connection_lost, "the connection broke"});
    }
  }));
}

std::string server_call::caller() const {
  return certified_name(context.auth_context());
}

void server_call::begin_finish(const result<void>& outcome, void* tag) {
  stream.Finish(outcome ? grpc::Status::OK : status_of(outcome.error(), context), tag);
}

} // namespace weir::detail
