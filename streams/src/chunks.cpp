#include "weir/actors/blocking.hpp"
#include "weir/actors/detail/descriptor.hpp"
#include "weir/streams/files.hpp"
#include "weir/streams/map_async.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>

namespace weir {
namespace {

using detail::descriptor;

/// A file that is read on the blocking pool. A pipe may stay silent for ever, so a read also
/// watches for `interrupt`.
class input_file {
public:
  explicit input_file(std::filesystem::path path) : path_{std::move(path)} {
    if (!interrupted_) {
      throw failure();
    }
  }

  /// Waits for one byte, and takes what more is there already. Empty at the end.
  std::string read(std::size_t max_bytes) {
    open();
    std::string chunk(max_bytes, '\0');
    std::size_t filled = 0;
    while (!ended_ && filled < max_bytes && readable(filled == 0 ? -1 : 0)) {
      const ssize_t count = ::read(file_.get(), chunk.data() + filled, max_bytes - filled);
      if (count < 0 && errno != EAGAIN && errno != EINTR) {
        throw failure();
      }
      ended_ = count == 0;
      filled += static_cast<std::size_t>(std::max<ssize_t>(count, 0));
    }
    chunk.resize(filled);
    if (filled < max_bytes / 2) {
      chunk.shrink_to_fit();
    }
    return chunk;
  }

  void interrupt() const noexcept { ::eventfd_write(interrupted_.get(), 1); }

private:
  void open() {
    if (!file_) {
      // Without O_NONBLOCK, opening a named pipe would wait for its writer.
      file_ = descriptor{path_ == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                      : ::open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
    }
    if (!file_) {
      throw failure();
    }
  }

  [[nodiscard]] bool readable(int timeout_ms) const {
    std::array<pollfd, 2> watched{{{file_.get(), POLLIN, 0}, {interrupted_.get(), POLLIN, 0}}};
    if (TEMP_FAILURE_RETRY(::poll(watched.data(), watched.size(), timeout_ms)) < 0) {
      throw failure();
    }
    return watched[0].revents != 0 && watched[1].revents == 0;
  }

  [[nodiscard]] error failure() const {
    return error::from_errno("cannot read " + (path_ == "-" ? "standard input" : path_.string()));
  }

  std::filesystem::path path_;
  descriptor interrupted_{::eventfd(0, EFD_CLOEXEC)};
  descriptor file_;
  bool ended_ = false;
};

class reading {
public:
  using value_type = std::string;

  reading(std::filesystem::path path, std::size_t chunk_bytes, run_scope& scope)
      : file_{std::make_shared<input_file>(std::move(path))}, chunk_bytes_{chunk_bytes},
        scope_{&scope} {
    read_ahead();
  }
  reading(reading&&) noexcept = default;

  ~reading() {
    if (file_) {
      file_->interrupt();
    }
  }

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    if (chunk_.empty()) {
      if (!next_.done()) {
        return progress::waiting;
      }
      if ((chunk_ = next_.take()).empty()) {
        return progress::done;
      }
    }
    if (demand > 0) {
      read_ahead();
      emit(std::exchange(chunk_, {}));
    }
    return progress::ready;
  }

private:
  void read_ahead() {
    next_ = detail::as_task(
        blocking([file = file_, bytes = chunk_bytes_] { return file->read(bytes); }));
    scope_->start(next_);
  }

  std::shared_ptr<input_file> file_;
  std::size_t chunk_bytes_;
  run_scope* scope_;
  task<std::string> next_;
  std::string chunk_;
};

} // namespace

source<std::string> chunks(std::filesystem::path path, std::size_t chunk_bytes) {
  detail::expect_at_least_one(chunk_bytes, "the size of a chunk");
  return pipeline{[path = std::move(path), chunk_bytes](run_scope& scope) {
    return reading{path, chunk_bytes, scope};
  }};
}

} // namespace weir
