#include "support.hpp"

#include <weir/actors/detail/descriptor.hpp>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>

namespace io_test {
namespace {

using weir::errc;
using weir::task;

/// The example, as a process of its own.
class upload_server {
public:
  upload_server() {
    const std::string store = store_.path();
    const std::string log = logs_.path() / "log";
    const weir::detail::descriptor output{::creat(log.c_str(), 0600)};
    // AddressSanitizer would otherwise keep 256 MB of freed memory.
    std::vector<const char*> environment{"ASAN_OPTIONS=quarantine_size_mb=1"};
    for (char** each = environ; *each != nullptr; ++each) {
      environment.push_back(*each); // ThreadSanitizer's suppressions are among them.
    }
    environment.push_back(nullptr);
    process_ = ::fork();
    if (process_ == 0) {
      ::prctl(PR_SET_PDEATHSIG, SIGKILL);
      ::dup2(output.get(), STDOUT_FILENO);
      ::dup2(output.get(), STDERR_FILENO);
      ::execle(WEIR_UPLOAD, WEIR_UPLOAD, store.c_str(), nullptr, environment.data());
      ::_exit(127);
    }
    REQUIRE(process_ > 0);
    await_log("\n");
    const std::string line = contents_of(log);
    address_.port = static_cast<std::uint16_t>(std::stoi(line.substr(line.find(':') + 1)));
  }

  ~upload_server() {
    int status = 0;
    ::kill(process_, SIGTERM);
    ::waitpid(process_, &status, 0);
    INFO(log());
    CHECK((WIFEXITED(status) && WEXITSTATUS(status) == 128 + SIGTERM));
  }

  /// Returns the limit that it had.
  rlim_t limit(decltype(RLIMIT_FSIZE) resource, rlim_t value) const {
    rlimit limits{};
    REQUIRE(::prlimit(process_, resource, nullptr, &limits) == 0);
    std::swap(limits.rlim_cur, value);
    REQUIRE(::prlimit(process_, resource, &limits, nullptr) == 0);
    return value;
  }

  [[nodiscard]] weir::tcp_connection connect() { return system.run(weir::tcp_connect(address_)); }

  void check_upload(const weir::tcp_connection& connection, std::size_t size) {
    system.run(pattern(size) | connection.outgoing());
    const std::string digest = system.run(pattern(size) | weir::sha256());
    REQUIRE(system.run(joined(connection.incoming())) == digest + "\n");
    REQUIRE(system.run(weir::chunks(store_.path() / digest) | weir::sha256()) == digest);
  }

  void await(const std::function<bool()>& condition) {
    const auto poll = [&]() -> task<> {
      while (!condition()) {
        co_await weir::sleep(5ms);
      }
    };
    const auto met = system.run(weir::attempt(weir::timeout(1min, poll())));
    INFO(log());
    REQUIRE(met);
  }

  void await_log(const std::string& text) {
    await([&] { return log().find(text) != std::string::npos; });
  }

  [[nodiscard]] std::ptrdiff_t unfinished() const {
    return std::count_if(fs::directory_iterator{store_.path()}, {},
                         [](const auto& file) { return file.path().extension() == ".part"; });
  }

  /// A figure from the kernel's status page for the process.
  [[nodiscard]] std::size_t status(const std::string& name) const {
    const std::string all = contents_of("/proc/" + std::to_string(process_) + "/status");
    return std::stoul(all.substr(all.find(name + ":") + name.size() + 1));
  }

  weir::system system{quiet};

private:
  [[nodiscard]] std::string log() const { return contents_of(logs_.path() / "log"); }

  scratch_folder store_;
  scratch_folder logs_;
  pid_t process_;
  weir::tcp_address address_;
};

TEST_CASE("the upload server's memory does not grow with an upload") {
  upload_server server;
  server.check_upload(server.connect(), 0);
  server.check_upload(server.connect(), 16 * mib);
  const std::size_t peak_kib = server.status("VmHWM");
  server.check_upload(server.connect(), 128 * mib);
  CHECK(server.status("VmHWM") < peak_kib + 48 * kib);
}

TEST_CASE("the upload server holds hundreds of connections at once") {
  constexpr std::ptrdiff_t count = 300;
  upload_server server;
  std::vector<weir::tcp_connection> clients;
  std::generate_n(std::back_inserter(clients), count, [&] { return server.connect(); });
  server.await([&] { return server.unfinished() == count; });
  for (; !clients.empty(); clients.pop_back()) {
    server.check_upload(clients.back(), clients.size());
  }
  CHECK(server.unfinished() == 0);
}

TEST_CASE("a full disk or a reset fails one upload, and the others carry on") {
  upload_server server;
  server.limit(RLIMIT_FSIZE, mib);
  const auto bystander = server.connect();

  CHECK(failure_of(server.system, pattern(SIZE_MAX) | server.connect().outgoing()).code()
        == errc::connection_lost);
  server.await_log(".part: File too large");

  failure_of(server.system, pieces_then_failure({"half"}) | server.connect().outgoing());
  server.await_log("Connection reset by peer");

  server.check_upload(bystander, mib);
  CHECK(server.unfinished() == 0);
}

TEST_CASE("a server that is out of descriptors waits for one, and then carries on") {
  upload_server server;
  server.check_upload(server.connect(), 10);
  // UBSan needs a descriptor the first time it checks a type, so the server logs an error before.
  server.connect().reset();
  server.await_log("Connection reset by peer");
  const rlim_t before = server.limit(RLIMIT_NOFILE, 3);
  const auto client = server.connect();
  server.await_log("are waiting: Too many open files");
  server.limit(RLIMIT_NOFILE, before);
  server.check_upload(client, 20);
}

} // namespace
} // namespace io_test
