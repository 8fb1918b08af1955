#include "statement.hpp"

namespace weir::messaging {
namespace {

class stepper final : public poller {
public:
  stepper(const sqlite_options& options, const std::string& query, row parameters, add_row add)
      : add_{add}, parameters_{std::move(parameters)}, query_{options, query, false} {
    query_.check(query_.bind(parameters_.views()));
  }

  bool fetch(intake& into) override {
    // One step can run for as long as the query likes, so the cancel is looked for inside it.
    sqlite3_progress_handler(
        query_.connection(), 10'000,
        [](void* asked) { return static_cast<intake*>(asked)->cancelled() ? 1 : 0; }, &into);
    int code = SQLITE_ROW;
    while (into.room() > 0 && (code = sqlite3_step(query_.get())) == SQLITE_ROW) {
      add_(query_.current_row(), into);
    }
    sqlite3_progress_handler(query_.connection(), 0, nullptr, nullptr);
    query_.check(code == SQLITE_ROW || code == SQLITE_DONE ? SQLITE_OK : code);
    return code == SQLITE_ROW;
  }

private:
  add_row add_;
  row parameters_;
  detail::sqlite_statement query_;
};

source<record_batch> stepped_rows(const sqlite_options& options, const std::string& query,
                                  const row& parameters, add_row add, on_ready ready) {
  require_setting(options.path.native(), "path");
  require_setting(query, "query");
  return polled([=] { return std::make_unique<stepper>(options, query, parameters, add); },
                {.batch = options.batch}, std::move(ready));
}

class inserter final : public transaction_writer {
public:
  inserter(const sqlite_options& options, const std::string& text, read_row read)
      : transaction_writer{std::move(read)}, insert_{options, text, true} {}

private:
  std::optional<std::string> transact(std::span<const record_view> batch) override {
    insert_.execute("begin immediate");
    int code = SQLITE_OK;
    for (auto each = batch.begin(); code == SQLITE_OK && each != batch.end(); ++each) {
      if (code = insert_.bind(parameters_of(*each)); code == SQLITE_OK) {
        while (sqlite3_step(insert_.get()) == SQLITE_ROW) {
        }
        code = sqlite3_reset(insert_.get());
      }
    }
    if (code == SQLITE_OK) {
      code = sqlite3_exec(insert_.connection(), "commit", nullptr, nullptr, nullptr);
    }
    // Once a statement has been prepared, a plain error comes from a function given a bad value.
    if (code != SQLITE_CONSTRAINT && code != SQLITE_MISMATCH && code != SQLITE_TOOBIG
        && code != SQLITE_ERROR) {
      insert_.check(code);
      return std::nullopt;
    }
    std::string reason = sqlite3_errmsg(insert_.connection());
    if (reason.starts_with("no such ")) { // Unless the schema has changed under it.
      insert_.check(code);
    }
    if (sqlite3_get_autocommit(insert_.connection()) == 0) {
      insert_.execute("rollback");
    }
    return reason;
  }

  detail::sqlite_statement insert_;
};

sink<record_batch> inserted_rows(const sqlite_options& options, const std::string& statement,
                                 const read_row& read, on_ready ready) {
  require_setting(options.path.native(), "path");
  require_setting(statement, "statement");
  return batched([=] { return std::make_unique<inserter>(options, statement, read); },
                 options.batch, std::move(ready));
}

class sqlite_binding final : public sql_binding {
  setting_map database_settings() override {
    return {{"path", &options_.path},
            {"setup", &options_.setup},
            {"batch", &options_.batch},
            {"timeout", &options_.timeout}};
  }

  source<record_batch> rows_of(const std::string& query, add_row add, on_ready ready) override {
    return stepped_rows(options_, query, {}, add, std::move(ready));
  }

  sink<record_batch> sink_of(const std::string& statement, read_row read, on_ready ready) override {
    return inserted_rows(options_, statement, read, std::move(ready));
  }

  sqlite_options options_;
};

} // namespace

source<row> sqlite_query(sqlite_options options, std::string query, row parameters,
                         on_ready ready) {
  return rows_from(
      [&](add_row add) { return stepped_rows(options, query, parameters, add, ready); });
}

sink<message<row>> sqlite_sink(sqlite_options options, std::string statement, on_ready ready) {
  return rows_into(
      [&](const read_row& read) { return inserted_rows(options, statement, read, ready); });
}

connector sqlite_connector() {
  return make_connector("sqlite", sqlite_binding{});
}

} // namespace weir::messaging
