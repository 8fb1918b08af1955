#pragma once

#include "definition.hpp"
#include "doors.hpp"

// The way from an entity's reply to the route that sent the question.
namespace weir::detail {

struct return_address {
  sender_door door;
  std::uint64_t ask;
};

/// Makes the letter a question, whose answer or failure goes to `to`.
void expect_answer(letter& question, const signature_codec& codec, time_point deadline,
                   std::shared_ptr<const definition> kind, return_address to);

void send_failure(const return_address& to, const error& failure, const definition& kind);

/// Undoes `expect_answer`, and tells the route nothing. A question that came another way is failed
/// as never handled, and gives nothing.
std::optional<return_address> recall(letter& question);

} // namespace weir::detail
