#include "weir/remote/node.hpp"

#include "stores.hpp"

#include "weir/actors/system.hpp"
#include "weir/streams/sources.hpp"
#include "weir/streams/steps.hpp"
#include <weir/v1/channel.pb.h>

namespace bench::client {

/// A remote flow that answers each batch, with no channel and no receipts.
double node_channel(std::uint64_t size) {
  using weir::v1::ChannelBatch;
  using weir::v1::ChannelVerdict;
  constexpr std::uint64_t each_batch = 1024;
  tally read{size};
  weir::system actors;
  const weir::node near{actors.root()};
  const weir::node far{actors.root()};
  far.offer<ChannelBatch>("items", weir::map([&read](const ChannelBatch& got) {
                            for (const auto& each : got.records()) {
                              read.add(each.payload());
                            }
                            return ChannelVerdict{};
                          }));
  const auto fill = [size](std::uint64_t index) {
    ChannelBatch made;
    for (auto each = index * each_batch; each < std::min(size, (index + 1) * each_batch); ++each) {
      made.add_records()->set_payload(payload(each));
    }
    return made;
  };
  actors.run(weir::range(0, (size + each_batch - 1) / each_batch) | weir::map(fill)
             | near.peer(far.address()).flow<ChannelBatch, ChannelVerdict>("items")
             | weir::ignore());
  return read.per_second();
}

} // namespace bench::client
