#pragma once

#include "weir/streams/source.hpp"

#include <filesystem>
#include <string>

namespace weir {

inline constexpr std::size_t default_chunk_bytes = std::size_t{256} * 1024;
inline constexpr std::size_t default_max_line_bytes = std::size_t{1024} * 1024;

/// The bytes of a file, or of standard input if `path` is `-`, in pieces of up to `chunk_bytes`.
/// It reads one piece ahead, away from the actors. A file that cannot be read fails the stream with
/// `errc::io`.
source<std::string> chunks(std::filesystem::path path,
                           std::size_t chunk_bytes = default_chunk_bytes);

enum class if_exists : std::uint8_t { replace, append, fail };

struct file_options {
  if_exists existing = if_exists::replace;

  /// Has the file's data on the disk itself before the sink gives its result. That can take
  /// seconds, and matters only if the whole machine goes down.
  bool sync = false;
};

/// Writes the bytes to a file, or to standard output if `path` is `-`, and gives their number once
/// the file is closed. It writes away from the actors, and gathers about 256 KiB meanwhile, so a
/// slow disk slows the stream. A file that cannot be written fails the stream with `errc::io`.
/// A stream that fails or is cancelled leaves what it has written.
sink<std::string, std::uint64_t> to_file(std::filesystem::path path, file_options options = {});

/// Whole lines of text, each ending in one `\n`.
struct text_block {
  std::uint64_t first_line; ///< Counted from 1.
  std::string text;

  [[nodiscard]] std::size_t byte_size() const noexcept { return sizeof(text_block) + text.size(); }
};

/// Cuts UTF-8 text at line ends, so that blocks can be worked on apart. It drops a byte-order
/// mark, turns CRLF and CR into LF, and ends the last line. A longer line than `max_line_bytes`
/// fails the stream with `errc::limit_exceeded` and its number; UTF-16 with `errc::bad_input`.
flow<std::string, text_block> whole_lines(std::size_t max_line_bytes = default_max_line_bytes);

/// As `whole_lines`, giving each line by itself and without its end.
flow<std::string, std::string> split_lines(std::size_t max_line_bytes = default_max_line_bytes);

/// The lines of a file, or of standard input: `chunks(path) | split_lines(max_line_bytes)`.
source<std::string> lines(std::filesystem::path path,
                          std::size_t max_line_bytes = default_max_line_bytes);

} // namespace weir
