#include "open_file.hpp"
#include "writing.hpp"

#include "weir/actors/blocking.hpp"
#include "weir/streams/files.hpp"

#include <fcntl.h>

#include <csignal>

namespace weir {
namespace {

using detail::open_file;

/// Nothing reports that a named pipe has gained a reader.
constexpr std::chrono::milliseconds reopen_after{20};

/// Keeps a closed pipe or the limit on a file's size from ending the process, while it lives. The
/// write fails instead.
class write_signals_held {
public:
  write_signals_held() noexcept {
    ::sigemptyset(&held_);
    ::sigaddset(&held_, SIGPIPE);
    ::sigaddset(&held_, SIGXFSZ);
    ::pthread_sigmask(SIG_BLOCK, &held_, &before_);
  }
  write_signals_held(const write_signals_held&) = delete;
  write_signals_held& operator=(const write_signals_held&) = delete;

  ~write_signals_held() {
    const timespec at_once{};
    ::sigtimedwait(&held_, nullptr, &at_once);
    ::pthread_sigmask(SIG_SETMASK, &before_, nullptr);
  }

private:
  sigset_t held_{};
  sigset_t before_{};
};

/// Returns what the file has no room for yet.
std::string write_some(open_file& file, std::string bytes) {
  const write_signals_held held;
  std::size_t written = 0;
  while (written < bytes.size() && file.is_ready(true)) {
    const ssize_t count = ::write(file.get(), bytes.data() + written, bytes.size() - written);
    if (count < 0 && errno != EAGAIN && errno != EINTR) {
      throw file.failure();
    }
    written += static_cast<std::size_t>(std::max<ssize_t>(count, 0));
  }
  return bytes.substr(written);
}

int open_flags(if_exists existing) noexcept {
  const int chosen = existing == if_exists::replace  ? O_TRUNC
                     : existing == if_exists::append ? O_APPEND
                                                     : O_EXCL;
  return O_WRONLY | O_CREAT | chosen;
}

class file_writer final : public detail::byte_writer {
public:
  file_writer(const std::filesystem::path& path, file_options options)
      : file_{std::make_shared<open_file>(path, detail::direction::out)}, options_{options} {}

  task<> write(std::string bytes) override {
    while (!opened_) {
      auto call = blocking(
          [file = file_, flags = open_flags(options_.existing)] { return file->open(flags); });
      opened_ = co_await std::move(call);
      if (!opened_) {
        co_await sleep(reopen_after);
      }
    }
    while (!bytes.empty()) {
      auto call = blocking([file = file_, all = std::move(bytes)]() mutable {
        return write_some(*file, std::move(all));
      });
      bytes = co_await std::move(call);
      if (!bytes.empty()) {
        co_await file_->ready();
      }
    }
  }

  task<> finish() override {
    return detail::as_task(blocking([file = file_, sync = options_.sync] { file->close(sync); }));
  }

private:
  std::shared_ptr<open_file> file_; // A call on the pool may outlive the stream.
  file_options options_;
  bool opened_ = false;
};

} // namespace

sink<std::string, std::uint64_t> to_file(std::filesystem::path path, file_options options) {
  return detail::write_with(
      [path = std::move(path), options] { return std::make_unique<file_writer>(path, options); });
}

} // namespace weir
