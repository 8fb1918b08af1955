#include "introduction.hpp"

#include "weir/actors/backoff.hpp"
#include "weir/actors/when.hpp"

namespace weir::detail {
namespace {

/// An owner learns of its shard about when its senders do, so the first wait is short.
constexpr backoff greeting_pace{.first = std::chrono::milliseconds{2},
                                .longest = std::chrono::milliseconds{500}};

} // namespace

try_future<v1::Receipt> ask_quietly(const shard_door& door, v1::Parcel sent) {
  auto [reply, receipt] = make_promise<v1::Receipt>();
  door.forward(std::move(sent), std::move(reply));
  return std::move(receipt).as_result();
}

void introduction::set_owner(std::optional<v1::ActorRef> owner) {
  owner_ = std::move(owner);
  forget();
  hurry();
  moved_.set();
}

task<> introduction::greet() {
  auto [moved, move] = make_promise<void>();
  moved_ = std::move(moved);
  if (owner_) {
    co_await when_any(std::move(move), try_greeting());
  } else {
    co_await std::move(move);
  }
}

task<> introduction::try_greeting() {
  if (const std::uint64_t failures = tries_++; failures > 0) {
    co_await sleep(greeting_pace.delay(failures, random()));
  }
  forget();
  shard_door door;
  if (!owner_ || guarded([&] { door = self_.unpack<shard_door::protocol>(*owner_); })
      || !door.endpoint().alive()) {
    co_return;
  }
  v1::Parcel first;
  *first.mutable_greeting() = self_.pack(own_);
  token_ = first.greeting().token();
  if (const auto receipt = co_await ask_quietly(door, std::move(first));
      receipt && receipt->accepted()) {
    door_ = door;
    closing_ = receipt->closing();
  }
}

} // namespace weir::detail
