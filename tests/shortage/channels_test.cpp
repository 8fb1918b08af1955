#include "shortage.hpp"

#include "weir/connectors/file.hpp"
#include "weir/connectors/sqlite.hpp"
#include "weir/messaging.hpp"
#include "weir/streams.hpp"
#include "weir/streams/io.hpp"

#include <fstream>

namespace shortage {
namespace {

namespace messaging = weir::messaging;
using support::strings;

/// The settings of the channel `notes`, in the environment: a file would need a descriptor.
class channel_settings {
public:
  explicit channel_settings(std::map<std::string, std::string> given) : values_{std::move(given)} {
    values_.insert({{"BACKOFF", "10ms"}, {"MAX_BACKOFF", "50ms"}});
    if (values_.at("CONNECTOR") == "sqlite") {
      values_.insert({{"SETUP", "create table if not exists notes (text)"},
                      {"STATEMENT", "insert into notes values (?1)"}});
    }
    for (const auto& [name, value] : values_) {
      ::setenv((prefix + name).c_str(), value.c_str(), 1);
    }
  }
  channel_settings(const channel_settings&) = delete;
  channel_settings& operator=(const channel_settings&) = delete;

  ~channel_settings() {
    for (const auto& [name, value] : values_) {
      ::unsetenv((prefix + name).c_str());
    }
  }

  [[nodiscard]] const std::string& operator[](const char* name) const { return values_.at(name); }

private:
  static constexpr const char* prefix = "WEIR_CHANNELS_NOTES_";
  std::map<std::string, std::string> values_;
};

struct notebook {
  explicit notebook(std::map<std::string, std::string> given) : settings{std::move(given)} {}

  /// Waits for more restarts than any other failure is allowed.
  void check_keeps_trying(const char* cause) const {
    await_that([&] { return app.status()[0].restarts > 5 || !app.status()[0].alive(); });
    CHECK_THAT(app.status()[0].last_failure, ContainsSubstring(cause));
    REQUIRE(app.status()[0].alive());
    check_nothing_spins();
  }

  strings stored() {
    const auto text = [](const messaging::row& each) { return std::get<std::string>(each[0]); };
    const std::string& path = settings["PATH"];
    return settings["CONNECTOR"] == "file"
               ? actors.run(weir::lines(path) | weir::to_vector())
               : actors.run(messaging::sqlite_query({.path = path}, "select text from notes")
                            | weir::map(text) | weir::to_vector());
  }

  channel_settings settings;
  weir::system actors{{.workers = 2, .log_events_per_second = 0}};
  messaging::app app{actors.root(),
                     {.connectors = {messaging::file_connector(), messaging::sqlite_connector()}}};
};

TEST_CASE("a channel waits for room on its disk, and stores each message whole", "[.disk]") {
  const std::string connector = GENERATE("file", "sqlite");
  CAPTURE(connector);
  notebook book{{{"CONNECTOR", connector}, {"PATH", small_disk() / "notes"}}};
  const auto out = book.app.emitter<std::string>("notes");
  book.app.start();
  // The start of the second fits in the page of the first.
  const strings notes{"first", std::string(50'000, 'x'), "last"};
  book.actors.run(out.send(notes[0]));

  std::optional<full_disk> full{std::in_place};
  auto answer = out.send(notes[1]);
  book.check_keeps_trying(full_disk::cause);
  CHECK_FALSE(answer.ready());
  full.reset();

  book.actors.run(std::move(answer));
  book.actors.run(out.send(notes[2]));
  const strings found = book.stored();
  REQUIRE(found.size() == notes.size());
  CHECK(found == notes);
}

TEST_CASE("a channel that is out of descriptors stores its messages afterwards") {
  const support::scratch_folder folder;
  const std::string connector = GENERATE("file", "sqlite");
  CAPTURE(connector);
  notebook book{{{"CONNECTOR", connector}, {"PATH", folder / "notes"}}};
  const auto out = book.app.emitter<std::string>("notes");
  auto answer = out.send("note");
  {
    const few_descriptors none;
    book.app.start();
    book.check_keeps_trying(few_descriptors::cause);
    CHECK_FALSE(answer.ready());
  }
  book.actors.run(std::move(answer));
  CHECK(book.stored() == strings{"note"});
}

/// A file's reader, which has read the first of its three lines before.
template <class Shortage>
void check_reads_on_after(const std::filesystem::path& folder) {
  std::ofstream{folder / "notes"} << "one\ntwo\nthree\n";
  std::ofstream{folder / "position"} << "1\n";
  strings read;
  notebook book{
      {{"CONNECTOR", "file"}, {"PATH", folder / "notes"}, {"POSITION", folder / "position"}}};
  book.app.consume("notes", [&](const std::string& note) { read.push_back(note); });
  {
    const Shortage shortage;
    book.app.start();
    book.check_keeps_trying(Shortage::cause);
  }
  book.actors.run(book.app.finished());
  CHECK(read.front() == "two");
  CHECK(read.back() == "three");
  CHECK(book.actors.run(weir::lines(folder / "position") | weir::to_vector()) == strings{"3"});
}

TEST_CASE("a file's reader keeps its position while there are no descriptors") {
  check_reads_on_after<few_descriptors>(support::scratch_folder{}.path());
}

TEST_CASE("a file's reader keeps its position while the disk is full", "[.disk]") {
  check_reads_on_after<full_disk>(small_disk());
}

} // namespace
} // namespace shortage
