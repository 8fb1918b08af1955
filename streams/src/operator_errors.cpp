#include "weir/streams/detail/producing.hpp"

namespace weir::detail {

void throw_spent() {
  throw error{errc::invalid_argument, "this source gave its elements away to an earlier run: "
                                      "use defer to make them afresh for each"};
}

} // namespace weir::detail
