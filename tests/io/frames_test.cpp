#include "support.hpp"
#include "support/stream_rules.hpp"

#include <weir/streams/sources.hpp>

#include <google/protobuf/util/delimited_message_util.h>
#include <note.pb.h>

#include <sstream>

namespace io_test {
namespace {

using weir::errc;
using enum weir::length_prefix;

Note note(std::int64_t id, const std::string& text) {
  Note made;
  made.set_id(id);
  made.set_text(text);
  return made;
}

bytes_source parsed(strings bytes, std::size_t max_bytes = weir::default_max_frame_bytes) {
  return pieces(std::move(bytes)) | weir::parse_delimited<Note>(max_bytes)
         | weir::map([](const Note& each) { return std::to_string(each.id()) + each.text(); });
}

TEST_CASE("each kind of prefix has the bytes that its name says") {
  weir::test::world world;
  const std::string frame(300, 'x');
  const auto framed = [&](weir::length_prefix prefix) {
    return world.run(joined(pieces({frame}) | weir::join_frames({prefix})));
  };
  CHECK(framed(big_endian_16) == "\x01\x2c" + frame);
  CHECK(framed(big_endian_32) == "\0\0\x01\x2c"s + frame);
  CHECK(framed(little_endian_16) == "\x2c\x01" + frame);
  CHECK(framed(little_endian_32) == "\x2c\x01\0\0"s + frame);
  CHECK(framed(varint) == "\xac\x02" + frame);
}

TEST_CASE("any cutting of any frames gives the same frames") {
  weir::test::world world;
  const std::array<std::size_t, 10> sizes{0, 0, 1, 2, 127, 128, 255, 256, 16383, 16384};
  for (unsigned seed = 0; seed < 500; ++seed) {
    std::mt19937 dice{seed};
    const weir::frame_options options{static_cast<weir::length_prefix>(seed % 5), 16384};
    strings frames(dice() % 8);
    for (std::string& each : frames) {
      each.assign(sizes[dice() % (seed % 7 == 0 ? 10 : 5)], static_cast<char>(dice()));
    }
    const std::string bytes = world.run(joined(pieces(frames) | weir::join_frames(options)));
    const auto got = run_out(world, pieces(cut(bytes, dice)) | weir::split_frames(options));
    CAPTURE(seed);
    REQUIRE(got.message().empty());
    REQUIRE(got.elements == frames);
  }
}

TEST_CASE("a frame over the limit fails on its prefix alone, after the frames before it") {
  weir::test::world world;
  const auto split = run_out(world, pieces({"\3abc\4"}) | weir::split_frames({varint, 3}));
  CHECK(split.elements == strings{"abc"});
  CHECK(split.failed_with(errc::limit_exceeded));
  CHECK(split.message() == "frame 2: its 4 bytes are over the limit of 3");

  const auto join = run_out(world, pieces({"abc", "abcd"}) | weir::join_frames({varint, 3}));
  CHECK(join.elements == strings{"\3abc"});
  CHECK(join.message() == split.message());
  CHECK(run_out(world, pieces({std::string(65536, 'x')}) | weir::join_frames({big_endian_16}))
            .message()
        == "frame 1: its 65536 bytes are over the limit of 65535");
}

TEST_CASE("input that ends inside a frame, or whose length never ends, is bad input") {
  weir::test::world world;
  const auto split = [&](const std::string& bytes) {
    const auto got = run_out(world, pieces({bytes}) | weir::split_frames({varint, SIZE_MAX}));
    CHECK(got.failed_with(errc::bad_input));
    return got.message();
  };
  CHECK(split("\1a\3x") == "frame 2: the input ends after 1 of its 3 bytes");
  CHECK(split("\x80") == "frame 1: the input ends inside its length");
  CHECK(split(std::string(20, '\xff')) == "frame 1: its length has no end");
  CHECK_THAT(split(std::string(8, '\xff') + '\x7f'), ContainsSubstring("ends after 0 of"));
}

TEST_CASE("delimited messages are the bytes that Protobuf itself writes") {
  weir::test::world world;
  const std::vector notes{note(1, "a"), note(-2, std::string(200, 'b')), note(3, "")};
  std::ostringstream theirs;
  for (const Note& each : notes) {
    google::protobuf::util::SerializeDelimitedToOstream(each, &theirs);
  }
  CHECK(world.run(joined(weir::from(notes) | weir::serialize_delimited())) == theirs.str());
  CHECK(run_out(world, parsed({theirs.str()})).elements
        == strings{"1a", "-2" + notes[1].text(), "3"});
  CHECK(run_out(world, parsed({theirs.str()}, 100)).failed_with(errc::limit_exceeded));
}

TEST_CASE("a message that is not valid fails with its number and type") {
  weir::test::world world;
  const auto read = run_out(world, parsed({"\2\x08\x07", "\1\xff"}));
  CHECK(read.elements == strings{"7"});
  CHECK(read.failed_with(errc::bad_input));
  CHECK(read.message() == "message 2: not a valid io_test.Note");
  CHECK(run_out(world, weir::from(std::vector{note(1, ""), Note{}}) | weir::serialize_delimited())
            .message()
        == read.message());
}

TEST_CASE("lines and frames keep the rules of a stage") {
  using text_flow = weir::flow<std::string, std::string>;
  const auto check = [](std::string (*encode)(int), const text_flow& tested, std::vector<int> out) {
    weir::test::check_rules(weir::map(encode) | tested | weir::map([](const std::string& each) {
                              return std::stoi(each);
                            }),
                            {.expected = std::move(out), .input = {1, 2, 3, 4}});
  };
  check([](int n) { return n % 2 == 1 ? "1\r\n2\n3"s : "4\n"s; }, weir::split_lines(),
        {1, 2, 34, 1, 2, 34});
  check([](int n) { return n % 2 == 1 ? "\0011\0012\0023"s : "4"s; }, weir::split_frames({varint}),
        {1, 2, 34, 1, 2, 34});
  check([](int n) { return std::to_string(n); }, weir::join_frames() | weir::split_frames(),
        {1, 2, 3, 4});
}

} // namespace
} // namespace io_test
