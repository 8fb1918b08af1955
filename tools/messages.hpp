#pragma once

#include "connection.hpp"

namespace weir::tool {

struct message_request {
  std::string actor;
  std::string json = "{}"; ///< `-` reads standard input.
  std::string type;        ///< With or without its package. Needed if the actor takes several.
  std::string traceparent;
};

/// Prints the reply as one line of JSON, if there is one.
void ask(const connection& node, const message_request& request);

/// Returns once the message is in the mailbox.
void tell(const connection& node, const message_request& request);

struct tap_request {
  std::string stream;
  std::string argument = "{}";
  std::uint64_t limit = UINT64_MAX;
};

/// Prints each element as a line of JSON, asking for more only as those are written.
void tap(const connection& node, const tap_request& request);

} // namespace weir::tool
