#include "connection.hpp"

namespace weir::messaging {
namespace {

using detail::pg_result;

/// Too many rows, bad data, a broken constraint or check option, a value too large or too deep, or
/// a trigger's own refusal.
bool is_fault_of_row(std::string_view state) noexcept {
  constexpr std::array<std::string_view, 6> classes{"21", "22", "23", "44", "54", "P0"};
  return std::ranges::count(classes, state.substr(0, 2)) > 0;
}

/// Sends a whole batch down the pipeline before it reads. All up to the sync is one transaction.
class inserter final : public transaction_writer {
public:
  inserter(const postgres_options& options, const std::string& statement, read_row read)
      : transaction_writer{std::move(read)}, server_{options} {
    server_.check(pg_result{PQprepare(server_.get(), "weir", statement.c_str(), 0, nullptr)}.get());
    server_.check_sent(PQenterPipelineMode(server_.get()));
  }

private:
  std::optional<std::string> transact(std::span<const record_view> batch) override {
    if (!std::ranges::all_of(batch,
                             [&](const auto& each) { return bound_.bind(parameters_of(each)); })) {
      return "text cannot hold a zero byte";
    }
    for (const record_view& each : batch) {
      static_cast<void>(bound_.bind(parameters_of(each)));
      server_.check_sent(PQsendQueryPrepared(server_.get(), "weir", bound_.count(),
                                             bound_.values.data(), bound_.lengths.data(),
                                             bound_.formats.data(), 0));
    }
    server_.check_sent(PQpipelineSync(server_.get()));
    return read_results();
  }

  std::optional<std::string> read_results() {
    std::optional<std::string> rejection;
    for (bool after_end = false;;) {
      const pg_result result{PQgetResult(server_.get())};
      // One null ends each statement's results. Two mean that nothing more will come.
      if (!result) {
        server_.check_sent(std::exchange(after_end, true) ? 0 : 1);
        continue;
      }
      after_end = false;
      const ExecStatusType status = PQresultStatus(result.get());
      if (status == PGRES_PIPELINE_SYNC) {
        return rejection;
      }
      if (status == PGRES_FATAL_ERROR && is_fault_of_row(detail::state_of(result.get()))) {
        rejection = detail::message_of(result.get());
      } else if (status != PGRES_PIPELINE_ABORTED) {
        server_.check(result.get());
      }
    }
  }

  detail::pg_connection server_;
  detail::pg_parameters bound_;
};

sink<record_batch> piped_rows(const postgres_options& options, const std::string& statement,
                              const read_row& read, on_ready ready) {
  detail::expect_url(options);
  require_setting(statement, "statement");
  return batched([=] { return std::make_unique<inserter>(options, statement, read); },
                 options.batch, std::move(ready));
}

class postgres_binding final : public sql_binding {
  setting_map database_settings() override {
    return {{"url", &options_.url},
            {"user", &options_.user},
            {"password", &options_.password},
            {"tls.authority", &options_.tls_authority},
            {"tls.certificate", &options_.tls_certificate},
            {"tls.key", &options_.tls_key},
            {"setup", &options_.setup},
            {"batch", &options_.batch},
            {"timeout", &options_.timeout}};
  }

  source<record_batch> rows_of(const std::string& query, add_row add, on_ready ready) override {
    return detail::fetched_rows(options_, query, {}, add, std::move(ready));
  }

  sink<record_batch> sink_of(const std::string& statement, read_row read, on_ready ready) override {
    return piped_rows(options_, statement, read, std::move(ready));
  }

  postgres_options options_;
};

} // namespace

sink<message<row>> postgres_sink(postgres_options options, std::string statement, on_ready ready) {
  return rows_into(
      [&](const read_row& read) { return piped_rows(options, statement, read, ready); });
}

connector postgres_connector() {
  return make_connector("postgres", postgres_binding{});
}

} // namespace weir::messaging
