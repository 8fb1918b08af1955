#include "ends.hpp"

#include "weir/actors/blocking.hpp"
#include "weir/messaging/detail/poll_session.hpp"
#include "weir/messaging/offset_ledger.hpp"
#include "weir/streams/detail/cutting.hpp"
#include "weir/streams/files.hpp"
#include "weir/streams/flat_map.hpp"
#include "weir/streams/generator.hpp"

#include <fstream>
#include <mutex>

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
  static std::mutex one_at_a_time; // A run's last save may overlap the first of its successor.
  const std::scoped_lock lock{one_at_a_time};
  const fs::path fresh = file.string() + ".new";
  if (!(std::ofstream{fresh} << lines << '\n'
                             << std::flush)
      || std::rename(fresh.c_str(), file.c_str()) != 0) {
    throw error::from_errno("cannot write " + fresh.string());
  }
}

/// Fetches nothing: it only hears the answers, and saves the position.
class bookmark final : public poller {
public:
  bookmark(fs::path file, std::uint64_t first)
      : file_{std::move(file)}, ledger_{first}, saved_{first} {}

  bool fetch(intake& /*into*/) override {
    if (const auto moment = std::chrono::steady_clock::now(); moment >= next_save_) {
      next_save_ = moment + std::chrono::milliseconds{100};
      commit();
    }
    return true;
  }

  void settle(std::span<const answer> answers) override {
    for (const answer& each : answers) {
      if (each.given == answer::verdict::acked) {
        ledger_.ack(each.first, each.end);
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

/// Cuts text into batches of the lines from `first` on, each with its number as its tag.
struct line_batcher {
  using value_type = record_batch;

  static std::size_t wanted(std::size_t /*demand*/) noexcept { return 1; }
  [[nodiscard]] bool empty() const noexcept { return next == text.size(); }

  void add(text_block&& block) noexcept {
    text = std::move(block.text);
    next = 0;
  }

  void cut(std::size_t demand, auto& emit) {
    for (; demand > 0 && !empty() && !made.records.full(); --demand, ++number) {
      const std::string_view rest = std::string_view{text}.substr(next);
      const std::string_view line = rest.substr(0, rest.find('\n'));
      next += line.size() + 1;
      if (number >= first && detail::is_blank(line)) {
        answers->skip(number);
      } else if (number >= first) {
        made.tag(number);
        made.records.add(line);
      }
    }
    if (!made.records.empty()) {
      emit(answers->issue(made));
    }
  }

  detail::poll_session* answers;
  std::uint64_t first;
  std::uint64_t number = 0;
  std::string text{};
  std::size_t next = 0;
  detail::tagged_block made{};
};

class reading_lines {
public:
  using value_type = record_batch;

  reading_lines(const line_file& file, std::uint64_t first, const on_ready& ready, run_scope& scope)
      : answers_{[=] { return std::make_unique<bookmark>(file.position, first); },
                 {.rewinds = true},
                 ready,
                 scope},
        lines_{(chunks(file.path) | whole_lines(file.max_line_bytes)).open(scope),
               line_batcher{&answers_.session(), first}} {}

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    answers_.pull(0, emit); // Throws once a line has been refused.
    const progress state = lines_.pull(demand, emit);
    if (state == progress::done && lines_.cutter().number < lines_.cutter().first) {
      throw error{errc::bad_input, "the file is shorter than its saved position; was it replaced?"};
    }
    return state;
  }

private:
  detail::polling answers_;
  weir::detail::cutting<any_stage<text_block>, line_batcher> lines_;
};

} // namespace

source<record_batch> detail::read_lines(line_file file, on_ready ready) {
  require_setting(file.path.native(), "path");
  const auto position = [saved = file.position] {
    return blocking([saved] {
      const std::uint64_t first = read_position(saved);
      save_position(saved, first); // One that cannot be saved is found now, and not at the end.
      return first;
    });
  };
  const auto lines_from = [file = std::move(file), ready = std::move(ready)](std::uint64_t first) {
    return pipeline{[=](run_scope& scope) { return reading_lines{file, first, ready, scope}; }};
  };
  return from_task(position) | concat_map(lines_from);
}

source<record> file_source(line_file file, on_ready ready) {
  return detail::read_lines(std::move(file), std::move(ready)) | unpacked();
}

} // namespace weir::messaging
