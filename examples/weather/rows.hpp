#pragma once

#include "stations.hpp"

#include "weir/streams/files.hpp"

namespace weather {

/// Makes text ready for the workers. The file's first row gives the separator, and is blanked if it
/// is a header.
class block_maker {
public:
  Block operator()(weir::text_block text);

private:
  char separator_ = 0;
};

/// Reads a block's rows, using `scratch` to add them up.
Summary summarise(const Block& block, station_table& scratch);

} // namespace weather
