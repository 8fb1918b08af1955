#include "open_file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>

namespace weir::detail {
namespace {

/// A flowing pipe is ready again well within this, and so saves the trip to the I/O thread.
constexpr int patience_ms = 2;

} // namespace

bool open_file::open(int flags) {
  if (file_) {
    return true;
  }
  // Without O_NONBLOCK, opening a named pipe would wait for its other end.
  file_ = descriptor{
      path_ == "-"
          ? ::fcntl(way_ == direction::in ? STDIN_FILENO : STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
          : ::open(path_.c_str(), flags | O_CLOEXEC | O_NONBLOCK | O_NOCTTY, 0666)};
  if (!file_ && (errno != ENXIO || !std::filesystem::is_fifo(path_))) {
    throw failure();
  }
  return static_cast<bool>(file_);
}

bool open_file::is_ready(bool patient) const {
  pollfd wanted{file_.get(), way_ == direction::in ? short{POLLIN} : short{POLLOUT}, 0};
  if (TEMP_FAILURE_RETRY(::poll(&wanted, 1, patient ? patience_ms : 0)) < 0) {
    throw failure();
  }
  return wanted.revents != 0;
}

void open_file::close(bool sync) {
  // EINVAL is a pipe or a device, which has nothing to keep.
  if ((sync && ::fsync(file_.get()) != 0 && errno != EINVAL)
      || (::close(file_.release()) != 0 && errno != EINTR)) {
    throw failure();
  }
}

future<> open_file::ready() {
  if (!poller_) {
    // Asio makes what it watches non-blocking, which on standard input would reach the shell too.
    // So it watches an epoll set that holds the file.
    descriptor set{::epoll_create1(EPOLL_CLOEXEC)};
    epoll_event wanted{way_ == direction::in ? EPOLLIN : EPOLLOUT, {}};
    if (!set || ::epoll_ctl(set.get(), EPOLL_CTL_ADD, file_.get(), &wanted) != 0) {
      throw failure();
    }
    poller_.emplace(std::move(set));
  }
  return poller_->ready(direction::in);
}

error open_file::failure() const {
  const bool in = way_ == direction::in;
  const char* standard = in ? "standard input" : "standard output";
  return error::from_errno((in ? "cannot read " : "cannot write ")
                           + (path_ == "-" ? standard : path_.string()));
}

} // namespace weir::detail
