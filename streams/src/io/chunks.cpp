#include "open_file.hpp"
#include "reading.hpp"

#include "weir/actors/blocking.hpp"
#include "weir/streams/files.hpp"
#include "weir/streams/map_async.hpp"

#include <fcntl.h>

namespace weir {
namespace {

using detail::open_file;

struct piece {
  std::string bytes;
  bool last = false;
};

/// Takes what is there already, which may be nothing.
piece read_some(open_file& file, std::size_t max_bytes) {
  file.open(O_RDONLY);
  if (!file.is_ready(true)) {
    return {};
  }
  piece got{std::string(max_bytes, '\0')};
  std::size_t filled = 0;
  do {
    const ssize_t count = ::read(file.get(), got.bytes.data() + filled, max_bytes - filled);
    if (count < 0) {
      // Bytes that came before a failure are given first, and the next call meets it again.
      if (filled == 0 && errno != EAGAIN && errno != EINTR) {
        throw file.failure();
      }
      break;
    }
    got.last = count == 0;
    filled += static_cast<std::size_t>(count);
  } while (!got.last && filled < max_bytes && file.is_ready(false));
  got.bytes.resize(filled);
  if (filled < max_bytes / 2) {
    got.bytes.shrink_to_fit();
  }
  return got;
}

class file_reader {
public:
  file_reader(const std::filesystem::path& path, std::size_t chunk_bytes)
      : file_{std::make_shared<open_file>(path, detail::direction::in)}, chunk_bytes_{chunk_bytes} {
  }

  task<std::optional<std::string>> read() {
    while (!ended_) {
      auto next = blocking([file = file_, most = chunk_bytes_] { return read_some(*file, most); });
      piece got = co_await std::move(next);
      ended_ = got.last;
      if (!got.bytes.empty()) {
        co_return std::move(got.bytes);
      }
      if (!ended_) {
        co_await file_->ready();
      }
    }
    co_return std::nullopt;
  }

private:
  std::shared_ptr<open_file> file_; // A call on the pool may outlive the stream.
  std::size_t chunk_bytes_;
  bool ended_ = false;
};

} // namespace

source<std::string> chunks(std::filesystem::path path, std::size_t chunk_bytes) {
  detail::expect_at_least_one(chunk_bytes, "the size of a chunk");
  return detail::read_with<file_reader>(std::move(path), chunk_bytes);
}

} // namespace weir
