#pragma once

#include "weir/messaging/connector.hpp"
#include "weir/remote/node.hpp"

namespace weir::messaging {

/// What other nodes send to `name`, which `here` offers while the stream runs. Each answer goes
/// back to the sender.
source<record> node_source(node here, std::string name, on_ready ready = {});

/// Sends to the `node_source` that the node at `address` offers as `name`. A record is acknowledged
/// once the reader there has acknowledged it, and refused if it is over either node's
/// `max_message_bytes`. Nothing is stored on the way.
sink<record> node_sink(node here, std::string address, std::string name, on_ready ready = {});

/// `node`, which sends and receives through `here`, with its TLS and its limits.
connector node_connector(node here);

} // namespace weir::messaging
