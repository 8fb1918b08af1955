#include "member.hpp"

#include "support/logged.hpp"

#include <fmt/core.h>

#include <httplib.h>
#include <sys/wait.h>

namespace soak {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

double entries_of(const fs::path& folder) {
  return static_cast<double>(std::distance(fs::directory_iterator{folder}, {}));
}

double resident_kib(const fs::path& process) {
  double size = 0;
  double resident = 0;
  std::ifstream{process / "statm"} >> size >> resident;
  return resident * ::getpagesize() / 1024;
}

} // namespace

void member::start() {
  process_.emplace(support::logged_to(places_.file(index_, "log"),
                                      {fs::canonical("/proc/self/exe").concat("-node"),
                                       places_.network, places_.folder, std::to_string(index_),
                                       fmt::format("{}{}", name(), ++runs_)}));
}

void member::end(int signal) {
  ::kill(process_->id(), signal);
  for (const auto give_up = std::chrono::steady_clock::now() + 1min; !has_ended();
       std::this_thread::sleep_for(20ms)) {
    if (std::chrono::steady_clock::now() > give_up) {
      throw std::runtime_error{fmt::format("{} outlived signal {}", name(), signal)};
    }
  }
  if (const int status = process_->wait(); status != 128 + signal) {
    throw std::runtime_error{
        fmt::format("{} exited with {} after signal {}", name(), status, signal)};
  }
}

void member::freeze() const {
  process_->freeze();
}

void member::thaw() const {
  ::kill(process_->id(), SIGCONT);
}

std::optional<member::reading> member::read() {
  if (has_ended()) {
    throw std::runtime_error{fmt::format("{} exited with {}", name(), process_->wait())};
  }
  httplib::Client client{places_.host(index_), layout::metrics_port};
  client.set_connection_timeout(5s);
  const auto page = client.Get("/metrics");
  progress done;
  double heap_bytes = 0;
  std::istringstream lines{page ? page->body : ""};
  for (std::string each; std::getline(lines, each);) {
    const auto value = [&] { return std::stod(each.substr(each.rfind(' '))); };
    if (each.starts_with("soak_done_total{")) {
      const std::size_t kind = each.find('"') + 1;
      done[each.substr(kind, each.rfind('"') - kind)] = value();
    } else if (each.starts_with("soak_heap_bytes")) {
      heap_bytes = value();
    }
  }
  if (heap_bytes == 0 || done.empty()) {
    return std::nullopt;
  }
  const fs::path process = fmt::format("/proc/{}", process_->id());
  return reading{done,
                 {resident_kib(process), heap_bytes / 1024, entries_of(process / "task"),
                  entries_of(process / "fd")}};
}

bool member::has_ended() const {
  siginfo_t end{};
  return ::waitid(P_PID, static_cast<id_t>(process_->id()), &end, WEXITED | WNOHANG | WNOWAIT) != 0
         || end.si_pid != 0;
}

} // namespace soak
