#include "weir/streams/hot.hpp"

#include "weir/streams/stream_writer.hpp"

namespace weir::detail {

error sink_has_ended() {
  return {errc::stopped, "a stream_writer was written to after its sink had ended"};
}

error feeder_stopped() {
  return {errc::stopped, "what fed this hot stream has gone without ending it"};
}

error submitted_after_close() {
  return {errc::stopped, "this submission_publisher is closed, and takes no more elements"};
}

void throw_hub_has_feeder() {
  throw error{errc::invalid_argument,
              "a broadcast_hub takes one stream; to feed it several, put a merge_hub before it"};
}

void throw_hub_closed() {
  throw error{errc::stopped, "this merge_hub is closed, and takes no more producers"};
}

} // namespace weir::detail
