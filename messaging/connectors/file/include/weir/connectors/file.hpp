#pragma once

#include "weir/messaging/connector.hpp"

namespace weir::messaging {

/// A file with one payload on each line. Keys and headers are not kept.
struct line_file {
  std::filesystem::path path{};

  /// A file that counts the lines acknowledged so far, so that the next run starts after them.
  /// Without one, each run starts at the first line.
  std::filesystem::path position{};

  /// Has each batch on the disk itself before it is acknowledged.
  bool sync = true;

  std::size_t max_line_bytes = std::size_t{1} << 20U;
};

/// The lines that are not blank, to the end of the file, as `weir::lines` reads them. A refusal
/// fails the stream.
source<record> file_source(line_file file, on_ready ready = {});

/// Appends. It refuses a payload that would not be read back: a blank one, or one with a line end.
sink<record> file_sink(line_file file, on_ready ready = {});

/// `file`, whose default format is JSON.
connector file_connector();

} // namespace weir::messaging
