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
                          const std::string& caller, std::size_t max_bytes);

/// Makes the letter a question, and gives the future of its answer.
future_share expect_reply(letter& question, const signature_codec& codec, time_point deadline);

} // namespace weir::detail
