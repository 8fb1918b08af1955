#pragma once

#include "weir/remote/detail/codec.hpp"
#include <weir/v1/refs.pb.h>

// Between a message on the wire and a letter for a local actor.
namespace weir::detail {

/// As in `stock@127.0.0.1:7400`.
std::string remote_path(const v1::ActorRef& actor);

v1::Signature signature_of(const signature_codec& codec);

/// A copy of the name that lasts as long as the process. Only an authority can make new ones.
const std::string& intern_caller(const std::string& name);

/// Throws if `bytes` are too many or cannot be parsed.
owned<letter> open_letter(const signature_codec& codec, std::string_view bytes,
                          const std::string* caller, std::size_t max_bytes);

/// Makes the letter a question, and gives the future of its answer.
future_share expect_reply(letter& question, const signature_codec& codec, time_point deadline);

/// Completes a question with its serialised answer.
void publish_reply(promise_share reply, const signature_codec& codec, std::string_view bytes);

/// Makes a dead letter of a message that breaks a limit, and tells why to whoever asked or sent it.
void turn_back(const endpoint& target, owned<letter> message, promise<void>* admitted,
               const error& why);

/// A deadline travels as the time that is left, with 0 for none.
std::uint64_t microseconds_until(time_point deadline, const engine& clock) noexcept;
time_point deadline_in(std::uint64_t microseconds);

} // namespace weir::detail
