#include "grpc_call.hpp"

#include <grpc/grpc_security_constants.h>
#include <grpcpp/channel.h>

#include <cstdlib>

namespace weir::detail {
namespace {

constexpr const char* code_trailer = "weir-code";

/// Trailers are limited to 8 KiB, and escaping can triple a text.
constexpr std::size_t max_status_bytes = 2000;

grpc::StatusCode status_code(errc code) {
  switch (code) {
  case errc::not_found:
  case errc::stopped:
    return grpc::NOT_FOUND;
  case errc::wrong_type:
  case errc::bad_input:
  case errc::invalid_argument:
    return grpc::INVALID_ARGUMENT;
  case errc::limit_exceeded:
  case errc::mailbox_full:
    return grpc::RESOURCE_EXHAUSTED;
  case errc::timeout:
    return grpc::DEADLINE_EXCEEDED;
  case errc::unreachable:
  case errc::connection_lost:
    return grpc::UNAVAILABLE;
  default:
    return grpc::UNKNOWN;
  }
}

error failure_of(const grpc::Status& status, const grpc::ClientContext& context) {
  const auto& trailers = context.GetServerTrailingMetadata();
  if (const auto code = trailers.find(code_trailer); code != trailers.end()) {
    const std::string digits{code->second.begin(), code->second.end()};
    return {wire::errc_from(std::strtoull(digits.c_str(), nullptr, 10)), status.error_message()};
  }
  if (status.error_code() == grpc::UNIMPLEMENTED) {
    return {errc::not_found, "the server there is not a Weir node"};
  }
  return {status.error_code() == grpc::RESOURCE_EXHAUSTED ? errc::limit_exceeded
                                                          : errc::connection_lost,
          status.error_message()};
}

std::string certified_name(const std::shared_ptr<const grpc::AuthContext>& authentication) {
  const auto names = authentication ? authentication->FindPropertyValues(GRPC_X509_CN_PROPERTY_NAME)
                                    : std::vector<grpc::string_ref>{};
  return names.empty() ? std::string{} : std::string{names.front().begin(), names.front().end()};
}

std::string flatten(const grpc::ByteBuffer& buffer) {
  std::vector<grpc::Slice> slices;
  std::string bytes;
  bytes.reserve(buffer.Length());
  if (buffer.Dump(&slices).ok()) {
    for (const grpc::Slice& each : slices) {
      bytes.append(reinterpret_cast<const char*>(each.begin()), each.size());
    }
  }
  return bytes;
}

// gRPC shares the frame for as long as it needs it, instead of copying it.
grpc::ByteBuffer lend(const wire::frame& bytes) {
  const grpc::Slice slice{const_cast<char*>(bytes->data()), bytes->size(),
                          [](void* share) { delete static_cast<wire::frame*>(share); },
                          new wire::frame{bytes}};
  return grpc::ByteBuffer{&slice, 1};
}

} // namespace

bool open_calls::add(std::shared_ptr<grpc_call> call, bool under_way) {
  const std::scoped_lock lock{mutex_};
  return (under_way || !closed_) && calls_.emplace(call.get(), call).second;
}

void open_calls::remove(grpc_call& call) {
  decltype(calls_)::node_type removed;
  const std::scoped_lock lock{mutex_};
  removed = calls_.extract(&call);
  if (calls_.empty()) {
    emptied_.notify_all();
  }
}

void open_calls::close(time_point cancel_at) {
  std::unique_lock lock{mutex_};
  const auto none = [this] { return calls_.empty(); };
  closed_ = true;
  emptied_.wait_until(lock, cancel_at, none);
  for (const auto& [key, each] : calls_) {
    each->cancel();
  }
  emptied_.wait(lock, none);
}

void grpc_call::start(std::shared_ptr<wire::call_listener> listener) {
  const std::scoped_lock lock{mutex_};
  listener_ = std::move(listener);
  begin();
}

void grpc_call::send(wire::frame bytes) {
  const std::scoped_lock lock{mutex_};
  if (!finishing_) {
    unsent_bytes_ += bytes->size();
    unsent_.push_back(std::move(bytes));
    write_next();
  }
}

void grpc_call::finish(result<void> outcome) {
  const std::scoped_lock lock{mutex_};
  if (!finishing_) {
    finishing_ = std::move(outcome);
    write_next();
  }
}

std::size_t grpc_call::unsent_bytes() const {
  const std::scoped_lock lock{mutex_};
  return unsent_bytes_;
}

void* grpc_call::expect(completion& slot, std::function<void(bool)> then) {
  ++operations_;
  slot = [this, then = std::move(then)](bool ok) {
    std::unique_lock lock{mutex_};
    then(ok);
    completed(lock);
  };
  return &slot;
}

void grpc_call::opened() {
  can_write_ = true;
  write_next();
  read();
}

void grpc_call::read() {
  ++operations_;
  begin_read(incoming_, &read_done_);
}

void grpc_call::write_next() {
  if (!can_write_ || writing_) {
    return;
  }
  if (!unsent_.empty()) {
    writing_ = true;
    ++operations_;
    begin_write(lend(unsent_.front()), &write_done_);
  } else if (finishing_) {
    can_write_ = false;
    begin_finish(*finishing_, expect(finish_done_, [](bool) {}));
  }
}

void grpc_call::on_read(bool ok) {
  if (ok) {
    listener_->received(flatten(incoming_));
    incoming_.Clear();
  } else {
    listener_->input_closed();
  }
  std::unique_lock lock{mutex_};
  ok ? read() : reads_ended();
  completed(lock);
}

void grpc_call::on_write(bool ok) {
  std::unique_lock lock{mutex_};
  unsent_bytes_ -= unsent_.front()->size();
  unsent_.pop_front();
  writing_ = false;
  can_write_ = can_write_ && ok;
  write_next();
  if (ok && !writing_) {
    lock.unlock();
    listener_->drained();
    lock.lock();
  }
  completed(lock);
}

void grpc_call::completed(std::unique_lock<std::mutex>& lock) {
  if (--operations_ > 0) {
    return;
  }
  can_write_ = false;
  finishing_.emplace();
  unsent_.clear();
  lock.unlock();
  std::exchange(listener_, nullptr)->ended(outcome_);
  owner_.remove(*this);
}

client_call::client_call(open_calls& owner, std::shared_ptr<grpc::Channel> channel,
                         const char* method, grpc::CompletionQueue& queue,
                         std::function<void()> broken)
    : grpc_call{owner}, channel_{std::move(channel)}, method_{method}, queue_{queue},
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

server_call::server_call(open_calls& owner) : grpc_call{owner} {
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
  if (outcome) {
    stream.Finish(grpc::Status::OK, tag);
    return;
  }
  const error& failure = outcome.error();
  context.AddTrailingMetadata(code_trailer, std::to_string(static_cast<int>(failure.code())));
  stream.Finish(
      {status_code(failure.code()), std::string{failure.what()}.substr(0, max_status_bytes)}, tag);
}

} // namespace weir::detail
