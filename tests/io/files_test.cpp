#include "support.hpp"

#include <weir/actors/detail/descriptor.hpp>
#include <weir/streams/steps.hpp>

#include <fcntl.h>

namespace io_test {
namespace {

using weir::errc;
using weir::detail::descriptor;

/// Puts a pipe in the place of standard input, and keeps its other end.
struct piped_input {
  piped_input() {
    std::array<int, 2> ends{};
    REQUIRE(::pipe(ends.data()) == 0);
    writer = descriptor{ends[1]};
    ::dup2(descriptor{ends[0]}.get(), STDIN_FILENO);
  }
  ~piped_input() { ::dup2(saved.get(), STDIN_FILENO); }

  descriptor saved{::dup(STDIN_FILENO)};
  descriptor writer;
};

/// The slow and plain way to the same lines.
outcome<std::string> model_lines(std::string text, std::size_t limit) {
  outcome<std::string> expected;
  text.erase(0, text.starts_with("\xef\xbb\xbf") ? 3 : 0);
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find_first_of("\r\n", start), text.size());
    if (end - start > limit) {
      expected.failure.emplace(errc::limit_exceeded,
                               "line " + std::to_string(expected.elements.size() + 1)
                                   + ": longer than the limit of " + std::to_string(limit)
                                   + " bytes");
      break;
    }
    expected.elements.push_back(text.substr(start, end - start));
    start = end + (text.compare(end, 2, "\r\n") == 0 ? 2 : 1);
  }
  return expected;
}

TEST_CASE("chunks gives a file's bytes in pieces no larger than asked, afresh for each run") {
  const scratch_folder folder;
  weir::test::world world;
  const auto source = weir::chunks(folder.file("a", "0123456789"), 4);
  CHECK(run_out(world, source).elements == strings{"0123", "4567", "89"});
  CHECK(run_out(world, source).elements == strings{"0123", "4567", "89"});
  CHECK(run_out(world, weir::chunks(folder.file("b", "0123"), 4)).elements == strings{"0123"});
  const auto nothing = run_out(world, weir::chunks(folder.file("c", "")));
  CHECK((nothing.elements.empty() && !nothing.failure));
  CHECK_THROWS_AS(weir::chunks("a", 0), weir::error);
}

TEST_CASE("a missing file or a directory fails with its name and the reason") {
  const scratch_folder folder;
  weir::test::world world;
  const std::string name = folder.path();
  const auto missing = run_out(world, weir::lines(name + "/no"));
  CHECK(missing.failed_with(errc::io));
  CHECK(missing.message() == "cannot read " + name + "/no: No such file or directory");
  CHECK(run_out(world, weir::lines(name)).message() == "cannot read " + name + ": Is a directory");
}

TEST_CASE("silent pipes hold no thread, and can be cancelled") {
  const scratch_folder folder;
  weir::system system{{.workers = 1, .blocking_threads = 1}};
  const piped_input input;
  const auto winner = system.run(
      weir::when_any(joined(weir::lines("-")), joined(weir::lines(make_fifo(folder / "silent"))),
                     pieces({"x"}) | weir::to_file(make_fifo(folder / "unread")),
                     joined(weir::chunks(folder.file("plain", "0123456789"), 1))));
  CHECK(std::get<3>(winner) == "0123456789");
  CHECK((::fcntl(STDIN_FILENO, F_GETFL) & O_NONBLOCK) == 0);
}

TEST_CASE("a line from standard input arrives without waiting for the next") {
  weir::system system{quiet};
  piped_input input;
  const auto say = [&](std::string_view text) {
    return ::write(input.writer.get(), text.data(), text.size());
  };
  const auto heard = weir::lines("-") | weir::map([&](std::string line) {
                       line == "one" ? void(say("two")) : void();
                       input.writer = descriptor{};
                       return line;
                     });
  const auto speak_later = [&]() -> weir::task<> {
    co_await weir::sleep(20ms); // So that the reader has gone to sleep.
    say("one\n");
  };
  CHECK(std::get<0>(system.run(weir::when_all(joined(heard), speak_later()))) == "onetwo");
}

TEST_CASE("every kind of line end, a byte-order mark and a last line without an end are read") {
  const scratch_folder folder;
  weir::test::world world;
  const auto read = [&](const std::string& text) {
    return run_out(world, weir::lines(folder.file("text", text), 3));
  };
  CHECK(read("\xef\xbb\xbfone\r\ntwo\rsix\n\nten").elements
        == strings{"one", "two", "six", "", "ten"});
  CHECK(read("\xef\xbb\xbf").elements.empty());
  CHECK(read("\r\r\n").elements == strings{"", ""});
  CHECK(read("one\nfour\n").elements == strings{"one"});
  CHECK(read("one\nfour").message() == "line 2: longer than the limit of 3 bytes");
  CHECK(read("\xff\xfex").failed_with(errc::bad_input));
}

TEST_CASE("any cutting of any text gives the same lines, numbers and failure") {
  weir::test::world world;
  const strings parts{"a", "bcd", "\n", "\n", "\r", "\r\n", "\xef\xbb\xbf", "\xef", "\xbb", "\0"s};
  for (unsigned seed = 0; seed < 2000; ++seed) {
    std::mt19937 dice{seed};
    std::string text;
    for (auto left = dice() % (seed % 20 == 0 ? 400 : 16); left > 0; --left) {
      text += parts[dice() % parts.size()];
    }
    const std::size_t limit = seed % 2 == 0 ? SIZE_MAX : dice() % 10;
    const auto expected = model_lines(text, limit);
    CAPTURE(seed);

    const auto split = run_out(world, pieces(cut(text, dice)) | weir::split_lines(limit));
    REQUIRE(split.elements == expected.elements);
    REQUIRE(split.message() == expected.message());

    std::string seen;
    const auto check_number = [&](const weir::text_block& block) {
      const auto before = static_cast<std::uint64_t>(std::ranges::count(seen, '\n'));
      seen += block.text;
      return block.first_line == before + 1 && block.text.ends_with('\n') ? ""s : block.text;
    };
    const auto wrong = run_out(world, pieces(cut(text, dice)) | weir::whole_lines(limit)
                                          | weir::map(check_number));
    std::string all;
    for (const std::string& line : expected.elements) {
      all += line + '\n';
    }
    REQUIRE(wrong.elements == strings(wrong.elements.size()));
    REQUIRE(seen == all);
    REQUIRE(wrong.message() == expected.message());
  }
}

TEST_CASE("an endless line fails at the limit, without being read to its end") {
  weir::test::world world;
  std::atomic<std::size_t> made = 0;
  const auto no_ends =
      weir::map([](const std::string& raw) { return std::string(raw.size(), 'x'); });
  CHECK(run_out(world, pattern(SIZE_MAX, &made) | no_ends | weir::split_lines())
            .failed_with(errc::limit_exceeded));
  CHECK(made < 2 * mib);
}

TEST_CASE("whole lines come before upstream's failure, and a half line never does") {
  weir::test::world world;
  const auto got = run_out(world, pieces_then_failure({"a\nb\nhal"}) | weir::split_lines());
  CHECK(got.elements == strings{"a", "b"});
  CHECK(got.message() == "upstream broke");
}

TEST_CASE("to_file replaces, appends or refuses, and counts the bytes") {
  const scratch_folder folder;
  weir::test::world world;
  const auto file = folder.file("out", "what was there");
  CHECK(world.run(pieces({"ab", "", "c"}) | weir::to_file(file, {.sync = true})) == 3);
  CHECK(world.run(pieces({"d"}) | weir::to_file(file, {weir::if_exists::append})) == 1);
  CHECK_THAT(failure_of(world, pieces({"e"}) | weir::to_file(file, {weir::if_exists::fail})).what(),
             ContainsSubstring("File exists"));
  CHECK(contents_of(file) == "abcd");
  CHECK(world.run(pieces({}) | weir::to_file(folder.path() / "empty")) == 0);
  CHECK(fs::exists(folder.path() / "empty"));
}

TEST_CASE("to_file writes all that came before upstream's failure") {
  const scratch_folder folder;
  weir::test::explore(20, [&](weir::test::world& world) {
    const auto file = folder.path() / "out";
    CHECK(failure_of(world, pieces_then_failure({"a", "b"}) | weir::to_file(file)).what()
          == "upstream broke"s);
    CHECK(contents_of(file) == "ab");
  });
}

TEST_CASE("a full disk or a missing folder fails the stream, and stops its source") {
  const scratch_folder folder;
  weir::test::world world;
  const auto full = failure_of(world, pattern(SIZE_MAX) | weir::to_file("/dev/full"));
  CHECK(full.code() == errc::io);
  CHECK(full.what() == "cannot write /dev/full: No space left on device"s);
  CHECK_THAT(failure_of(world, pieces({}) | weir::to_file(folder.path() / "no/file")).what(),
             ContainsSubstring("no/file: No such file or directory"));
}

TEST_CASE("bytes cross a named pipe whole, and a reader that leaves is an error and no signal") {
  const scratch_folder folder;
  weir::system system{quiet};
  const auto pipe = make_fifo(folder / "pipe");
  const auto [count, digest] = system.run(
      weir::when_all(pattern(5 * mib) | weir::to_file(pipe), weir::chunks(pipe) | weir::sha256()));
  CHECK(count == 5 * mib);
  CHECK(digest == system.run(pattern(5 * mib) | weir::sha256()));

  const auto leaves = weir::map([](const std::string&) -> std::string { throw std::exception{}; });
  const auto broken =
      failure_of(system, weir::when_all(pattern(SIZE_MAX) | weir::to_file(pipe),
                                        weir::attempt(joined(weir::chunks(pipe) | leaves))));
  CHECK_THAT(broken.what(), ContainsSubstring("Broken pipe"));
}

TEST_CASE("sha256 gives the published digests") {
  weir::test::world world;
  CHECK(world.run(pieces({}) | weir::sha256())
        == "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
  CHECK(world.run(pieces({"a", "", "bc"}) | weir::sha256())
        == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

} // namespace
} // namespace io_test
