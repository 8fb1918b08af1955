#include "puppet.hpp"
#include "trial.hpp"

using namespace cast;
using weir::wire::method;

namespace {

template <class Frame>
Frame everything_on(const line& call) {
  Frame merged;
  for (const std::string& each : call.heard) {
    REQUIRE(merged.MergeFromString(each));
  }
  return merged;
}

std::optional<errc> fate_of(const line& call) {
  return call.outcome && !*call.outcome ? std::optional{call.outcome->error().code()}
                                        : std::nullopt;
}

line& link_to_desk(puppet& peer, std::uint64_t epoch = 1) {
  line& link = peer.link(epoch);
  link.say(declarations() + bind_to(1, peer.packed_desk.token()));
  return link;
}

std::string times(int count, const std::string& part) {
  std::string all;
  while (count-- > 0) {
    all += part;
  }
  return all;
}

std::string told(std::int64_t value) {
  return message(1, 1, number(value).SerializeAsString());
}

} // namespace

TEST_CASE("demand saturates on the wire") {
  puppet peer;
  line& call = peer.call(method::stream);
  const std::string most = stream_frame("credit { elements: 18446744073709551615 }");
  call.say(opening("count") + stream_frame("credit { elements: 3 }"));
  peer.settle();
  REQUIRE(everything_on<weir::v1::StreamFrame>(call).elements_size() == 3);
  call.say(most);
  call.say(most);
  peer.settle();
  const auto all = everything_on<weir::v1::StreamFrame>(call);
  REQUIRE(all.elements_size() == 100);
  REQUIRE(all.has_end());
}

TEST_CASE("a client that sends more than was asked for fails only its own stream") {
  puppet peer;
  line& polite = peer.call(method::stream);
  line& greedy = peer.call(method::stream);
  polite.say(opening("sum") + stream_frame("credit { elements: 1 }"));
  greedy.say(opening("sum"));
  greedy.say(times(1000, stream_frame("elements: ''")));
  polite.say(stream_frame("elements: '' end {}"));
  peer.settle();
  REQUIRE(fate_of(greedy) == errc::limit_exceeded);
  REQUIRE(everything_on<weir::v1::StreamFrame>(polite).elements_size() == 1);
}

TEST_CASE("a server that sends too much, or what cannot be read, fails the stream") {
  const auto [frame, code] =
      GENERATE(std::pair{times(1000, stream_frame("elements: ''")), errc::limit_exceeded},
               std::pair{stream_frame(R"(elements: '\377')"), errc::bad_input},
               std::pair{stream_frame("credit { received_elements: 1 }"), errc::bad_input},
               std::pair{std::string{"GET / HTTP/1.1"}, errc::bad_input});
  values got;
  puppet peer;
  auto stream =
      start(peer.world.root(), gather(count_on(peer.node.peer(puppet::address), 5000), got));
  peer.settle();
  peer.lines.back()->say(frame);
  REQUIRE(CODE_OF(result_of(stream)) == code);
  REQUIRE(got.empty());
}

TEST_CASE("a message that fails to parse fails alone, and is reported") {
  puppet peer;
  line& link = link_to_desk(peer);
  link.say(told(1) + message(1, 1, "\377", 9) + told(2));
  peer.settle();
  REQUIRE(recalled(peer.desk) == values{1, 2});
  REQUIRE(peer.world.dead_letters() == 1);
  const auto replies = everything_on<weir::v1::LinkFrame>(link).items();
  REQUIRE(replies.size() == 1);
  REQUIRE(replies[0].ask() == 9);
  REQUIRE(replies[0].control().failure().code() == static_cast<unsigned>(errc::bad_input));
}

TEST_CASE("a newer node's added fields, controls and message types do no harm") {
  const std::string field_15{"\x78\x01"};
  puppet peer;
  line& link = link_to_desk(peer);
  link.say(field_15 + std::string{"\x12\x04\x2a\x02"} + field_15); // Also in a control.
  link.say(control("declare { message: 'cast.Novel' }") + message(1, 6, ""));
  link.say(message(1, 1, number(1).SerializeAsString() + field_15));
  line& stream = peer.call(method::stream);
  stream.say(opening("count") + stream_frame("credit { elements: 1 }") + field_15);
  peer.settle();
  REQUIRE(recalled(peer.desk) == values{1});
  REQUIRE(peer.world.dead_letters() == 1);
  REQUIRE_FALSE(link.outcome);
  REQUIRE(everything_on<weir::v1::StreamFrame>(stream).elements_size() == 1);
}

TEST_CASE("a peer that breaks the protocol loses its link, and may make another") {
  const std::string frame =
      GENERATE(std::string{"\377\377"}, message(2, 1, ""), message(1, 99, ""), bind_to(1, ""),
               control("declare { message: '" + std::string(5000, 'x') + "' }"),
               times(10'000, control("declare {}")),
               message(1, 3, job(100s).SerializeAsString()) + times(flood, message(1, 4, "")));
  puppet peer;
  line& link = link_to_desk(peer);
  link.say(frame);
  peer.settle();
  REQUIRE(link.outcome);
  link_to_desk(peer, 2).say(told(1));
  peer.world.advance(101s);
  REQUIRE(recalled(peer.desk) == values{1});
}

TEST_CASE("empty messages that wait for room count against the limit of bytes") {
  puppet peer{{.max_buffered_bytes = 100'000}};
  peer.desk.tell(job(100s));
  line& link = link_to_desk(peer);
  link.say(times(3000, message(1, 1, "")));
  peer.settle();
  REQUIRE(link.outcome);
}

TEST_CASE("a peer that never reads cannot pile up answers") {
  const bool asks = GENERATE(true, false);
  puppet peer{{.max_buffered_bytes = 1000}};
  line& link = link_to_desk(peer);
  link.reads = false;
  for (std::uint64_t each = 2; each < 1000; ++each) {
    link.say(asks ? message(1, 4, "", each) : bind_to(each, "unknown"));
    peer.settle();
  }
  REQUIRE(link.outcome);
}

TEST_CASE("a guessed token reaches nothing") {
  puppet peer;
  line& link = peer.link();
  link.say(declarations() + bind_to(1, "clerk") + told(1) + control("stop { channel: 1 }"));
  peer.settle();
  REQUIRE(recalled(peer.desk).empty());
}

TEST_CASE("a call that says nothing, or nonsense, disturbs no other") {
  const method which = GENERATE(method::find, method::ask, method::stream, method::link);
  puppet peer;
  peer.call(which);
  line& nonsense = peer.call(which);
  nonsense.say("GET / HTTP/1.1\r\n\r\n");
  link_to_desk(peer).say(told(1));
  peer.settle();
  REQUIRE(fate_of(nonsense) == errc::bad_input);
  REQUIRE(recalled(peer.desk) == values{1});
}

TEST_CASE("a ref whose address cannot be dialled fails its asks") {
  puppet peer;
  weir::v1::ActorRef packed = peer.far_clerk();
  packed.set_address("not an address");
  REQUIRE(CODE_OF(peer.node.unpack<clerk::protocol>(packed).ask(Recall{}).get())
          == errc::unreachable);
}
