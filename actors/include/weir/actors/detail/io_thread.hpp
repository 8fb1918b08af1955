#pragma once

namespace asio {
class io_context;
} // namespace asio

namespace weir::detail {

/// The process's one thread for sockets, pipes and signals. It starts on first use and lasts as
/// long as the process, which child processes rely on.
asio::io_context& io_thread();

} // namespace weir::detail
