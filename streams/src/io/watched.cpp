#include "watched.hpp"

#include "weir/actors/detail/io_thread.hpp"

#include <asio/io_context.hpp>
#include <asio/posix/stream_descriptor.hpp>

#include <mutex>

namespace weir::detail {

struct watched::registration {
  std::mutex mutex;
  asio::posix::stream_descriptor file{io_thread()};
};

watched::watched(descriptor file) : number_{file.get()} {
  try {
    registration_ = std::make_unique<registration>();
    registration_->file.assign(number_);
  } catch (const std::system_error& failure) {
    throw error{errc::io, std::string{"cannot wait for input or output: "} + failure.what()};
  }
  file.release();
}

watched::~watched() = default;

future<> watched::ready(direction way) {
  using asio::posix::descriptor_base;
  auto [done, outcome] = make_promise<>();
  const std::scoped_lock lock{registration_->mutex};
  registration_->file.async_wait(
      way == direction::in ? descriptor_base::wait_read : descriptor_base::wait_write,
      [waiter = std::move(done)](asio::error_code /*shown by the next call*/) mutable {
        waiter.set();
      });
  return std::move(outcome);
}

} // namespace weir::detail
