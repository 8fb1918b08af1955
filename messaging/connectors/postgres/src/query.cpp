#include "connection.hpp"

#include <poll.h>

namespace weir::messaging {
namespace {

using detail::pg_result;

/// A stop waits for it, so it is within a supervised child's default deadline.
constexpr std::chrono::seconds cancel_patience{4};

class cursor final : public poller {
public:
  cursor(const postgres_options& options, const std::string& query, const row& parameters,
         add_row add)
      : server_{options}, add_{add} {
    detail::pg_parameters bound;
    if (!bound.bind(parameters.views())) {
      throw error{errc::invalid_argument, "a text parameter holds a zero byte"};
    }
    server_.check(pg_result{PQexec(server_.get(), "begin")}.get());
    const std::string declare = "declare weir no scroll cursor for " + query;
    server_.check(
        pg_result{PQexecParams(server_.get(), declare.c_str(), bound.count(), nullptr,
                               bound.values.data(), bound.lengths.data(), bound.formats.data(), 0)}
            .get());
  }

  /// The server would not notice a closed connection until it had rows to send.
  ~cursor() override {
    if (asked_ > 0) {
      weir::detail::guarded([this] { cancel(); });
    }
  }

  bool fetch(intake& into) override {
    if (into.room() == 0) {
      return true;
    }
    if (asked_ == 0) {
      ask(std::min(into.room(), fitting_));
    }
    if (!has_result()) {
      return true;
    }
    const pg_result rows{PQgetResult(server_.get())};
    server_.check(rows.get());
    const pg_result end{PQgetResult(server_.get())};
    const auto count = static_cast<std::size_t>(PQntuples(rows.get()));
    const bool more = count == std::exchange(asked_, 0);
    fitting_ = 1 + (std::size_t{4} << 20U) * count / PQresultMemorySize(rows.get());
    if (more) { // The server works on the next rows while these are converted.
      ask(std::min(into.room(), fitting_));
    }
    for (std::size_t index = 0; index < count; ++index) {
      add_(row_.read(rows.get(), static_cast<int>(index)), into);
    }
    if (!more) {
      server_.check(pg_result{PQexec(server_.get(), "commit")}.get());
    }
    return more;
  }

private:
  void ask(std::size_t count) {
    const std::string text = "fetch " + std::to_string(count) + " from weir";
    server_.check_sent(PQsendQuery(server_.get(), text.c_str()));
    asked_ = count;
  }

  /// The server ignores a cancel that comes before it has read the fetch, so this repeats it.
  void cancel() {
    const detail::handle<PGcancel, PQfreeCancel> request{PQgetCancel(server_.get())};
    const time_point give_up = std::chrono::steady_clock::now() + cancel_patience;
    std::array<char, 256> unused{};
    while (request && PQcancel(request.get(), unused.data(), unused.size()) == 1 && !has_result()
           && std::chrono::steady_clock::now() < give_up) {
    }
  }

  bool has_result() {
    for (pollfd socket{PQsocket(server_.get()), POLLIN, 0}; PQisBusy(server_.get()) != 0;) {
      if (::poll(&socket, 1, 100) <= 0) {
        return false;
      }
      server_.check_sent(PQconsumeInput(server_.get()));
    }
    return true;
  }

  detail::pg_connection server_;
  add_row add_;
  detail::pg_row row_;
  std::size_t asked_ = 0;    // Of the fetch that is under way.
  std::size_t fitting_ = 16; // How many rows make about 4 MiB, going by the last fetch.
};

} // namespace

source<record_batch> detail::fetched_rows(const postgres_options& options, const std::string& query,
                                          const row& parameters, add_row add, on_ready ready) {
  expect_url(options);
  require_setting(query, "query");
  return polled([=] { return std::make_unique<cursor>(options, query, parameters, add); },
                {.batch = options.batch}, std::move(ready));
}

source<row> postgres_query(postgres_options options, std::string query, row parameters,
                           on_ready ready) {
  return rows_from(
      [&](add_row add) { return detail::fetched_rows(options, query, parameters, add, ready); });
}

} // namespace weir::messaging
