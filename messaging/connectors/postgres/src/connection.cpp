#include "connection.hpp"

namespace weir::messaging::detail {
namespace {

std::string first_line(std::string_view text) {
  return std::string{text.substr(0, text.find('\n'))};
}

/// Lost connections, rolled-back transactions, lack of resources, and shutdowns.
bool may_pass(std::string_view state) noexcept {
  return state.empty() || state.starts_with("08") || state.starts_with("40")
         || state.starts_with("53") || state.starts_with("57") || state == "25006";
}

} // namespace

void expect_url(const postgres_options& options) {
  const handle<PQconninfoOption, PQconninfoFree> parsed{
      PQconninfoParse(options.url.c_str(), nullptr)};
  bool sound = parsed != nullptr;
  // A password with a bare @ or / spills into these, and errors name them.
  for (const PQconninfoOption* each = parsed.get(); sound && each->keyword != nullptr; ++each) {
    const std::string_view name = each->keyword;
    const std::string_view value = each->val == nullptr ? "" : each->val;
    sound = name == "port" ? value.find_first_not_of("0123456789,") == std::string_view::npos
                           : (name != "host" && name != "dbname")
                                 || value.find('@', 1) == std::string_view::npos;
  }
  if (!sound) {
    throw error{errc::invalid_argument,
                "url is not a PostgreSQL URL; a password in it must be percent-encoded"};
  }
}

std::string_view state_of(const PGresult* result) noexcept {
  const char* state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
  return state == nullptr ? "" : state;
}

std::string message_of(const PGresult* result) {
  const char* primary = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
  return first_line(primary == nullptr ? PQresultErrorMessage(result) : primary);
}

pg_connection::pg_connection(const postgres_options& options) {
  const auto seconds = std::min<std::int64_t>(
      std::chrono::ceil<std::chrono::seconds>(options.timeout).count(), 3600);
  // Those before dbname give way to the URL, and libpq passes over an empty value.
  const std::vector<std::pair<const char*, std::string>> settings{
      {"connect_timeout", std::to_string(seconds)},
      {"keepalives_idle", std::to_string(seconds)},
      {"keepalives_interval", "1"},
      {"tcp_user_timeout", std::to_string(seconds * 1000)}, // Keepalives stop during a write.
      {"fallback_application_name", "weir"},
      {"client_encoding", "UTF8"},
      {"dbname", options.url},
      {"user", options.user},
      {"password", options.password},
      {"sslmode", options.tls_authority.empty() ? "" : "verify-full"},
      {"sslrootcert", options.tls_authority},
      {"sslcert", options.tls_certificate},
      {"sslkey", options.tls_key}};
  std::vector<const char*> names(settings.size() + 1);
  std::vector<const char*> values(settings.size() + 1);
  for (std::size_t index = 0; index < settings.size(); ++index) {
    names[index] = settings[index].first;
    values[index] = settings[index].second.c_str();
  }
  connection_.reset(PQconnectdbParams(names.data(), values.data(), 1));
  if (PQstatus(get()) != CONNECTION_OK) {
    throw error{errc::unreachable, "PostgreSQL: " + first_line(PQerrorMessage(get()))};
  }
  PQsetNoticeProcessor(get(), [](void*, const char*) {}, nullptr);
  if (!options.setup.empty()) {
    check(pg_result{PQexec(get(), options.setup.c_str())}.get());
  }
}

void pg_connection::check(const PGresult* result) const {
  check_sent(result != nullptr ? 1 : 0);
  if (const ExecStatusType status = PQresultStatus(result);
      status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK && status != PGRES_PIPELINE_SYNC) {
    // A wrong number of parameters has the class of a lost connection.
    const bool passing = may_pass(state_of(result)) && state_of(result) != "08P01";
    throw error{passing ? errc::connection_lost : errc::invalid_argument,
                "PostgreSQL: " + message_of(result)};
  }
}

void pg_connection::check_sent(int outcome) const {
  if (outcome != 1) {
    throw error{errc::connection_lost, "PostgreSQL: " + first_line(PQerrorMessage(get()))};
  }
}

} // namespace weir::messaging::detail
