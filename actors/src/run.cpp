#include "weir/actors/run.hpp"

#include "shutdown.hpp"

#include "weir/actors/when.hpp"

#include <fmt/core.h>

#include <cerrno>

namespace weir::detail {

class main_run {
public:
  explicit main_run(const system_options& options)
      : actors_{options}, home_{actors_.keep_root_->home()} {}

  /// Runs `main` until shutdown is wanted.
  void serve(const callback<context&>& main) {
    auto [done, outcome] = make_promise_at<exit_reason>(*actors_.keep_root_);
    returned_ = std::move(outcome);
    wait_for_shutdown(home_,
                      [&, &ended = done] { actors_.launch(run_to_end(main, std::move(ended))); });
  }

  /// Gives `main` all but the last of the time that shutdown has.
  void let_finish() {
    const duration grace = kill_grace(time_left_);
    const time_point start = home_.engine().now();
    const auto ended =
        std::move(returned_).until(later(start, time_left_ - grace)).as_result().get();
    time_left_ = std::max(time_left_ - (home_.engine().now() - start), grace);
    if (ended) {
      late_end_ = *ended;
    } else if (ended.error().code() == errc::timeout) {
      missed_.emplace_back("main");
    }
  }

  int shut_down() {
    const shutdown_report report = actors_.shut_down_within(time_left_, std::move(missed_));
    const exit_reason& reason = report.reason.failed() ? report.reason : late_end_;
    if (reason.failed()) {
      fmt::print(stderr, "{}: {}\n", program_invocation_short_name, reason.cause().what());
    }
    if (reason.failed() || !report.missed.empty()) {
      return 1;
    }
    return report.signal != 0 ? 128 + report.signal : 0;
  }

private:
  task<> run_to_end(callback<context&> main, promise<exit_reason> done) {
    const result<void> outcome = co_await attempt(main(actors_.root()));
    const exit_reason reason = outcome ? exit_reason{} : outcome.error();
    home_.want_shutdown(reason);
    done.set(reason);
  }

  system actors_;
  runtime& home_;
  duration time_left_ = home_.options().shutdown_deadline;
  future<exit_reason> returned_{nullptr};
  exit_reason late_end_; // How `main` ended, if that was after shutdown was wanted.
  std::vector<std::string> missed_;
};

int run_main(const system_options& options, const callback<context&>& main) {
  main_run program{options};
  program.serve(main);
  return program.shut_down();
}

int run_main(const system_options& options, const callback<context&, std::stop_token>& main) {
  std::stop_source stop;
  main_run program{options};
  program.serve([main, token = stop.get_token()](context& root) { return main(root, token); });
  stop.request_stop();
  program.let_finish();
  return program.shut_down();
}

} // namespace weir::detail
