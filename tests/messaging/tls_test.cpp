#include "outside.hpp"

#include "weir/connectors/nats.hpp"

namespace messaging_test {
namespace {

/// An authority, with one certificate for loopback and one for elsewhere.
struct certificates : support::scratch_folder {
  certificates() {
    REQUIRE(
        support::program{{WEIR_TOOL, "certs", "--out", path(), "here=127.0.0.1,localhost", "away"}}
            .wait()
        == 0);
  }
};

} // namespace

TEST_CASE("NATS is reached over TLS only if the authority vouches for its name") {
  const certificates ours;
  const certificates strangers;
  const std::string name = GENERATE("here", "away");
  const support::nats_server server{{"--tlsverify", "--tlscacert", ours / "authority.crt",
                                     "--tlscert", ours / (name + ".crt"), "--tlskey",
                                     ours / (name + ".key")}};
  quiet_system system;
  const auto write = [&](const certificates& trusted) {
    const nats_options options{.url = server.address(),
                               .subject = "s",
                               .tls_authority = trusted / "authority.crt",
                               .tls_certificate = ours / "here.crt",
                               .tls_key = ours / "here.key"};
    return system.run(weir::attempt(numbered_records(1) | nats_sink(options))).has_value();
  };
  CHECK(write(ours) == (name == "here"));
  CHECK_FALSE(write(strangers));
}

TEST_CASE("PostgreSQL is reached over TLS only if the authority vouches for it") {
  const certificates ours;
  const certificates strangers;
  quiet_system system;
  const std::string port = support::reserve_port();
  const support::postgres_server server{{"-h", "127.0.0.1", "-p", port, "--ssl=on",
                                         "--ssl_cert_file=" + ours / "here.crt",
                                         "--ssl_key_file=" + ours / "here.key"}};
  const auto encrypted = [&](const certificates& trusted) {
    const postgres_options options{.url = "postgresql://weir@127.0.0.1:" + port + "/postgres",
                                   .password = support::postgres_server::password,
                                   .tls_authority = trusted / "authority.crt"};
    return system.run(
        postgres_query(options, "select ssl from pg_stat_ssl where pid = pg_backend_pid()")
        | weir::last());
  };
  CHECK(encrypted(ours) == row{std::int64_t{1}});
  CHECK_THROWS_WITH(encrypted(strangers), ContainsSubstring("certificate verify failed"));
}

} // namespace messaging_test
