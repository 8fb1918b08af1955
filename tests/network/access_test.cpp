#include "nodes.hpp"

#include <weir/streams/stream_reader.hpp>
#include <weir/v1/node.pb.h>

#include <grpcpp/create_channel.h>
#include <grpcpp/impl/codegen/client_unary_call.h>
#include <grpcpp/impl/rpc_method.h>
#include <grpcpp/security/credentials.h>

#include <fstream>

namespace network_test {
namespace {

namespace fs = std::filesystem;

constexpr const char* health = "/grpc.health.v1.Health/Check";

struct answer {
  grpc::StatusCode code;
  std::string bytes;
};

/// One message each way, from a client that is not a node.
answer call(const std::string& address, const char* method, const std::string& request,
            const std::shared_ptr<grpc::ChannelCredentials>& credentials =
                grpc::InsecureChannelCredentials()) {
  grpc::ChannelArguments direct;
  direct.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  const auto channel = grpc::CreateCustomChannel("ipv4:" + address, credentials, direct);
  grpc::ClientContext context;
  grpc::Slice bytes{request};
  grpc::ByteBuffer reply;
  const grpc::Status status = grpc::internal::BlockingUnaryCall(
      channel.get(), {method, grpc::internal::RpcMethod::NORMAL_RPC}, &context,
      grpc::ByteBuffer{&bytes, 1}, &reply);
  return {status.error_code(), reply.DumpToSingleSlice(&bytes).ok()
                                   ? std::string{bytes.begin(), bytes.end()}
                                   : std::string{}};
}

/// What `weir certs` makes for two nodes on loopback, and one that is elsewhere.
struct certificates : support::scratch_folder {
  certificates() { REQUIRE(make({"anna=127.0.0.1", "bert=localhost,127.0.0.1", "away"}) == 0); }

  [[nodiscard]] int make(strings nodes) const {
    nodes.insert(nodes.begin(), {WEIR_TOOL, "certs", "--out", *this / ""});
    return support::program{nodes}.wait();
  }

  [[nodiscard]] weir::node_options of(const std::string& name) const {
    return {.tls = {*this / "authority.crt", *this / (name + ".crt"), *this / (name + ".key")},
            .connect_timeout = 0s};
  }

  [[nodiscard]] strings environment_of(const std::string& name) const {
    const weir::tls_options tls = of(name).tls;
    return {"WEIR_NODE_TLS_AUTHORITY=" + tls.authority.string(),
            "WEIR_NODE_TLS_CERTIFICATE=" + tls.certificate.string(),
            "WEIR_NODE_TLS_KEY=" + tls.key.string()};
  }
};

TEST_CASE("over mutual TLS a handler sees who is calling") {
  const certificates certs;
  REQUIRE(certs.make({"later"}) == 0);
  const far_node far{certs.environment_of("bert")};
  near_node anna{certs.of("anna")};
  near_node later{certs.of("later")};
  CHECK(ask(anna.find(far.address)) == "anna");
  CHECK(ask(later.find("localhost:" + port_of(far.address))) == "later");
}

TEST_CASE("TLS refuses another authority, the wrong host name, and a caller with no certificate") {
  const certificates certs;
  const certificates foreign;
  const far_node far{certs.environment_of("bert")};
  const auto check_refused = [](const weir::node_options& options, const std::string& address) {
    check_fails(errc::unreachable, address, [&] { near_node{options}.find(address); });
  };

  weir::node_options mixed = foreign.of("anna");
  mixed.tls.authority = certs / "authority.crt";
  check_refused(mixed, far.address); // The server does not believe the caller.
  mixed = certs.of("anna");
  mixed.tls.authority = foreign / "authority.crt";
  check_refused(mixed, far.address); // The caller does not believe the server.
  check_refused(certs.of("anna"), far_node{certs.environment_of("away")}.address);
  check_refused({.connect_timeout = 0s}, far.address);

  const auto text_of = [&](const std::string& name) {
    return (std::ostringstream{} << std::ifstream{certs / name}.rdbuf()).str();
  };
  grpc::SslCredentialsOptions outsider{text_of("authority.crt"), "", ""};
  CHECK(call(far.address, health, "", grpc::SslCredentials(outsider)).code == grpc::UNAVAILABLE);
  outsider = {text_of("authority.crt"), text_of("anna.key"), text_of("anna.crt")};
  CHECK(call(far.address, health, "", grpc::SslCredentials(outsider)).code == grpc::OK);
}

TEST_CASE("weir certs keeps keys private, overwrites nothing, and refuses odd names") {
  const certificates certs;
  for (const char* key : {"authority.key", "anna.key"}) {
    CHECK(fs::status(certs / key).permissions()
          == (fs::perms::owner_read | fs::perms::owner_write));
  }
  for (const char* node : {"anna", "authority", "../up", "carl=", "carl=a b", "=localhost"}) {
    CAPTURE(node);
    CHECK(certs.make({"fine", node}) == 1);
  }
  CHECK_FALSE(fs::exists(certs / "fine.crt"));
}

TEST_CASE("a node does not start with TLS files that are missing or do not match") {
  const certificates certs;
  const auto with_key = [&](const std::string& key) {
    return [&certs, key] {
      weir::node_options options = certs.of("anna");
      options.tls.key = key;
      const near_node near{options};
    };
  };
  check_fails(errc::invalid_argument, "tls.key is not set", with_key(""));
  check_fails(errc::io, "No such file", with_key(certs / "absent.key"));
  check_fails(errc::bad_input, "not a PEM file", with_key(certs.file("junk.key", "junk")));
  check_fails(errc::io, "key matches the certificate", with_key(certs / "bert.key"));
}

TEST_CASE("a message, a reply or an element over the size limit fails alone") {
  const far_node far{{"WEIR_NODE_MAX_MESSAGE_BYTES=1MiB"}};
  near_node near{{.max_message_bytes = 2 * mib}};
  const servant_ref servant = near.find(far.address);
  Order order;
  for (const std::size_t size : {mib + 1, 3 * mib}) {
    order.mutable_ballast()->resize(size);
    check_fails(errc::limit_exceeded, "max_message_bytes", [&] { ask(servant, order); });
  }
  order.clear_ballast();
  order.set_reply_bytes(mib + 1);
  check_fails(errc::limit_exceeded, "max_message_bytes", [&] { ask(servant, order); });
  check_fails(errc::limit_exceeded, "max_message_bytes",
              [&] { near.consume(far.address, 1, mib + 1, [](const Note&) {}); });

  weir::v1::AskRequest request;
  request.set_name("servant");
  request.mutable_message()->PackFrom(order);
  for (const std::string& bytes : {request.SerializeAsString(), std::string(3 * mib, 'x')}) {
    CHECK(call(far.address, "/weir.v1.Node/Ask", bytes).code == grpc::RESOURCE_EXHAUSTED);
  }
  order.set_reply_bytes(mib - 100);
  CHECK(ask(servant, order).size() == mib - 100);
}

/// Gives what stops a stream from `second` while one from `first` is running.
weir::task<std::string> refusal_of_second(weir::peer first, weir::peer second) {
  weir::stream_reader running{notes_from(first, endless, 100'000)};
  co_await running.next();
  const auto refused = co_await weir::attempt(notes_from(second, 1) | weir::to_vector());
  for (int more = 0; more < 100; ++more) { // Past what had been sent by then.
    co_await running.next();
  }
  const bool at_limit = !refused && refused.error().code() == errc::limit_exceeded;
  co_return at_limit ? refused.error().what() : "";
}

TEST_CASE("a stream or a connection over the limit is refused, and the others carry on") {
  near_node near;
  const far_node one_stream{{"WEIR_NODE_MAX_STREAMS_PER_PEER=1"}};
  const weir::peer same = near.node.peer(one_stream.address);
  CHECK_THAT(near.system.run(refusal_of_second(same, same)),
             ContainsSubstring("max_streams_per_peer of 1"));

  const far_node one_connection{{"WEIR_NODE_MAX_CONNECTIONS=1"}};
  const loopback_socket uncounted;
  uncounted.connect(one_connection.address);
  const weir::node other{near.system.root()};
  CHECK_THAT(near.system.run(refusal_of_second(near.node.peer(one_connection.address),
                                               other.peer(one_connection.address))),
             ContainsSubstring("max_connections of 1"));
}

// Both protocols' messages are short enough to write as bytes.
TEST_CASE("a node serves gRPC's health check and reflection") {
  const far_node far;
  CHECK(call(far.address, health, "").bytes == "\x08\x01");
  CHECK(call(far.address, health, "\x0a\x0cweir.v1.Node").bytes == "\x08\x01");
  CHECK(call(far.address, health, "\x0a\x05other").code == grpc::NOT_FOUND);

  const char* reflection = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo";
  const std::string services = call(far.address, reflection, "\x3a\x01*").bytes;
  CHECK_THAT(services, ContainsSubstring("weir.v1.Node") && ContainsSubstring("v1.Health"));
  CHECK(services.find("weir.v1.Node") == services.rfind("weir.v1.Node"));
  CHECK_THAT(call(far.address, reflection, "\x22\x12network_test.Order").bytes,
             ContainsSubstring("reply_bytes"));
}

} // namespace
} // namespace network_test
