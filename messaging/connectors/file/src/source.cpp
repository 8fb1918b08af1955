#include "blank.hpp"

#include "weir/actors/blocking.hpp"
#include "weir/connectors/file.hpp"
#include "weir/messaging/offset_ledger.hpp"
#include "weir/messaging/polled.hpp"
#include "weir/streams/files.hpp"
#include "weir/streams/flat_map.hpp"
#include "weir/streams/generator.hpp"

#include <fstream>

namespace weir::messaging {
namespace {

namespace fs = std::filesystem;

std::uint64_t read_position(const fs::path& file) {
  // A crash of the machine can leave it empty. Starting again loses nothing.
  if (file.empty() || !fs::exists(file) || fs::is_empty(file)) {
    return 0;
  }
  std::int64_t lines = -1;
  std::ifstream in{file};
  if (!in) {
    throw error::from_errno("cannot read " + file.string());
  }
  if (!(in >> lines) || lines < 0 || !(in >> std::ws).eof()) {
    throw error{errc::bad_input, file.string() + " does not hold a number of lines"};
  }
  return static_cast<std::uint64_t>(lines);
}

void save_position(const fs::path& file, std::uint64_t lines) {
  if (file.empty()) {
    return;
  }
  const fs::path fresh = file.string() + ".new";
  if (!(std::ofstream{fresh} << lines << '\n'
                             << std::flush)
      || std::rename(fresh.c_str(), file.c_str()) != 0) {
    throw error::from_errno("cannot write " + fresh.string());
  }
}

/// Fetches nothing: it only hears the answers, and saves the position.
class bookmark final : public poller<std::string> {
public:
  bookmark(fs::path file, std::uint64_t first)
      : file_{std::move(file)}, ledger_{first}, saved_{first} {}

  bool fetch(intake<std::string>& /*into*/) override {
    if (const auto moment = std::chrono::steady_clock::now(); moment >= next_save_) {
      next_save_ = moment + std::chrono::milliseconds{100};
      commit();
    }
    return true;
  }

  void settle(std::span<const answer> answers) override {
    for (const answer& each : answers) {
      if (each.given == answer::verdict::acked) {
        ledger_.ack(each.tag);
      }
    }
  }

  void commit() override {
    if (std::exchange(saved_, ledger_.position()) != ledger_.position()) {
      save_position(file_, saved_);
    }
  }

private:
  fs::path file_;
  offset_ledger ledger_;
  std::uint64_t saved_;
  time_point next_save_;
};

/// Gives each line from `first` on a receipt, whose tag is its number.
struct numbering {
  using value_type = record;

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    answers.pull(0, emit); // Throws once a line has been refused.
    const progress state = lines.pull(demand, [&](std::string&& line) {
      if (number++ < first) {
        return true;
      }
      record made{std::move(line), {}, answers.session().issue(number - 1)};
      if (detail::is_blank(made.payload)) {
        made.ack();
        return true;
      }
      return emit(std::move(made));
    });
    if (state == progress::done && number < first) {
      throw error{errc::bad_input, "the file is shorter than its saved position; was it replaced?"};
    }
    return state;
  }

  any_stage<std::string> lines;
  detail::polling<std::string> answers;
  std::uint64_t first;
  std::uint64_t number = 0;
};

} // namespace

source<record> file_source(line_file file, on_ready ready) {
  require_setting(file.path.native(), "path");
  const auto position = [saved = file.position] {
    return blocking([saved] {
      const std::uint64_t first = read_position(saved);
      save_position(saved, first); // One that cannot be saved is found now, and not at the end.
      return first;
    });
  };
  const auto lines_from = [file = std::move(file), ready = std::move(ready)](std::uint64_t first) {
    return pipeline{[=](run_scope& scope) {
      const auto open = [=] { return std::make_unique<bookmark>(file.position, first); };
      return numbering{lines(file.path, file.max_line_bytes).open(scope),
                       {open, {.rewinds = true}, ready, scope},
                       first};
    }};
  };
  return from_task(position) | concat_map(lines_from);
}

} // namespace weir::messaging
