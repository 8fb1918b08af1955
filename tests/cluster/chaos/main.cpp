#include "cluster/etcd_server.hpp"
#include "history.hpp"
#include "hosts.hpp"
#include "support/logged.hpp"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <csignal>
#include <random>
#include <thread>

namespace chaos {
namespace {

using namespace std::chrono_literals;
using std::this_thread::sleep_for;

constexpr std::size_t member_count = 5;
constexpr std::size_t etcd_count = 3;

/// Five members on the first hosts, and etcd on the rest.
class trial {
public:
  explicit trial(std::uint64_t seed) : dice_{seed} {
    for (std::size_t each = 0; each < member_count; ++each) {
      start(each);
    }
    settle();
  }

  /// One fault, its repair, and the time for all to be well again.
  void strike() {
    const std::size_t victim = dice_() % member_count;
    const std::size_t server = dice_() % etcd_count;
    const auto length = 1ms * (500 + dice_() % 7500);
    // The first is always a kill, so that even a short run has a failover to time.
    switch (faults++ == 0 ? 0 : dice_() % 9) {
    case 0:
    case 1:
      replace(victim, SIGKILL, length);
      break;
    case 2:
      replace(victim, SIGTERM, 1s);
      break;
    case 3:
      freeze(members_[victim].value(), names_[victim], length);
      break;
    case 4:
      freeze(etcd_.process(server), "etcd", length);
      break;
    case 5:
      say("SIGKILL to etcd", length);
      etcd_.kill(server);
      sleep_for(length);
      etcd_.start(server);
      break;
    case 6:
      partition({victim}, true, length);
      break;
    case 7:
      partition({victim}, false, length);
      break;
    default:
      partition({victim, (victim + 1) % member_count, member_count + server}, true, length);
    }
    settle();
  }

  verdict finish() {
    sleep_for(3s);
    append(history_, {entry::calm, "-"});
    sleep_for(3s);
    append(history_, {entry::ended, "-"});
    std::vector<std::string> dead;
    for (std::size_t each = 0; each < member_count; ++each) {
      ::kill(members_[each]->id(), SIGKILL);
      if (const int status = members_[each]->wait(); status != 128 + SIGKILL) {
        dead.push_back(fmt::format("{} had exited with {}", names_[each], status));
      }
    }
    verdict found = judge(read_history(history_));
    found.violations.insert(found.violations.end(), dead.begin(), dead.end());
    found.violations.insert(found.violations.end(), bad_exits_.begin(), bad_exits_.end());
    return found;
  }

  void keep_files(const std::filesystem::path& folder) const {
    std::filesystem::copy(folder_.path(), folder,
                          std::filesystem::copy_options::overwrite_existing
                              | std::filesystem::copy_options::recursive);
  }

  std::uint64_t faults = 0;

private:
  [[nodiscard]] std::vector<cast::etcd_servers::place> etcd_places() const {
    std::vector<cast::etcd_servers::place> places;
    for (std::size_t host = member_count; host < member_count + etcd_count; ++host) {
      places.push_back(
          {hosts::address(host) + ":2379", hosts::address(host) + ":2380", hosts_.launcher(host)});
    }
    return places;
  }

  void start(std::size_t member) {
    names_[member] = fmt::format("m{}.{}", member, ++runs_);
    support::strings command = hosts_.launcher(member);
    command.insert(command.end(), {std::filesystem::canonical("/proc/self/exe").concat("-member"),
                                   names_[member], history_});
    members_[member].emplace(
        support::logged_to(folder_ / (names_[member] + ".log"), command),
        support::strings{"WEIR_NODE_LISTEN=" + hosts::address(member) + ":7400",
                         "WEIR_NODE_TRUSTED_NETWORK=true",
                         "WEIR_CLUSTER_REGISTRY=" + etcd_.address(member)});
  }

  void say(const std::string& what, std::chrono::milliseconds length) const {
    fmt::print(stderr, "fault {}: {}, for {} ms\n", faults, what, length.count());
  }

  void replace(std::size_t member, int signal, std::chrono::milliseconds length) {
    say(fmt::format("{} to {}", signal == SIGKILL ? "SIGKILL" : "SIGTERM", names_[member]), length);
    append(history_, {signal == SIGKILL ? entry::killed : entry::asked_to_leave, names_[member]});
    ::kill(members_[member]->id(), signal);
    if (const int status = members_[member]->wait(); status != 128 + signal) {
      bad_exits_.push_back(fmt::format("{} exited with {}", names_[member], status));
    }
    sleep_for(length);
    start(member);
  }

  void freeze(const support::program& victim, const std::string& name,
              std::chrono::milliseconds length) const {
    say("SIGSTOP to " + name, length);
    victim.freeze();
    sleep_for(length);
    ::kill(victim.id(), SIGCONT);
  }

  void partition(const std::set<std::size_t>& side, bool both_ways,
                 std::chrono::milliseconds length) {
    say(fmt::format("{} host(s) cut off{}", side.size(), both_ways ? "" : " one way"), length);
    for (const std::size_t inside : side) {
      for (std::size_t outside = 0; outside < member_count + etcd_count; ++outside) {
        if (!side.contains(outside)) {
          hosts_.block(outside, inside);
          both_ways ? hosts_.block(inside, outside) : void();
        }
      }
    }
    sleep_for(length);
    hosts_.heal();
  }

  /// Longer than a lease lasts, so that a failover's time is that of one fault.
  static void settle() { sleep_for(7s); }

  std::mt19937_64 dice_;
  support::scratch_folder folder_;
  std::string history_ = folder_ / "history";
  hosts hosts_{member_count + etcd_count};
  cast::etcd_servers etcd_{etcd_places()};
  std::array<std::optional<support::program>, member_count> members_;
  std::array<std::string, member_count> names_;
  std::vector<std::string> bad_exits_;
  int runs_ = 0;
};

} // namespace
} // namespace chaos

int main(int argc, char** argv) try {
  unsigned seconds = 60;
  std::uint64_t seed = std::random_device{}();
  std::filesystem::path keep;
  CLI::App app{
      "Puts five members and three etcd servers under load and faults, and checks the history"};
  app.add_option("--seconds", seconds, "How long faults go on")->capture_default_str();
  app.add_option("--seed", seed, "Chooses the faults; random by default");
  app.add_option("--keep", keep, "Copy the history and the members' logs to this folder");
  CLI11_PARSE(app, argc, argv);
  chaos::leave_the_real_network(argv);

  chaos::trial run{seed};
  for (const auto end = std::chrono::steady_clock::now() + std::chrono::seconds{seconds};
       std::chrono::steady_clock::now() < end;) {
    run.strike();
  }
  const chaos::verdict found = run.finish();
  if (!keep.empty()) {
    run.keep_files(keep);
  }
  for (std::size_t each = 0; each < std::min<std::size_t>(found.violations.size(), 20); ++each) {
    fmt::print(stderr, "violation: {}\n", found.violations[each]);
  }
  fmt::print(R"({{"seed": {}, "faults": {}, "asks": {}, "answers": {}, "violations": {}, )"
             R"("failover_seconds_max": {:.3f}, "handover_seconds_max": {:.3f}}})"
             "\n",
             seed, run.faults, found.asks, found.answers, found.violations.size(),
             found.failover_seconds_max, found.handover_seconds_max);
  return found.violations.empty() ? 0 : 1;
} catch (const std::exception& failure) {
  fmt::print(stderr, "chaos: {}\n", failure.what());
  return 2;
}
