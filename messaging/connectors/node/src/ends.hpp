#pragma once

#include "weir/connectors/node.hpp"
#include <weir/v1/channel.pb.h>

namespace weir::messaging::detail {

source<record_batch> receive_from_nodes(node here, std::string name, on_ready ready);
sink<record_batch> send_to_node(const node& here, std::string address, std::string name,
                                on_ready ready);

/// A batch that is used again keeps the memory of every record in it, which is quick while they
/// are all small. Call this before it is.
inline void free_if_large(v1::ChannelBatch& batch) {
  if (std::ranges::any_of(batch.records(), [](const v1::ChannelRecord& each) {
        return (each.headers().empty() ? each.payload().size() + each.key().size()
                                       : each.ByteSizeLong())
               > 4096;
      })) {
    v1::ChannelBatch{}.Swap(&batch);
  }
}

} // namespace weir::messaging::detail
