// An upload server. It keeps what each connection sends in FOLDER, under its SHA-256, and answers
// with that digest:
//
//     upload /tmp/uploads 7000 &
//     nc -N 127.0.0.1 7000 < big.iso

#include <weir/actors.hpp>
#include <weir/streams/fan.hpp>
#include <weir/streams/io.hpp>
#include <weir/streams/sources.hpp>

#include <charconv>
#include <iostream>

namespace fs = std::filesystem;

namespace {

// [receive]
weir::task<> receive(weir::tcp_connection client, fs::path folder) {
  const fs::path part = folder / (std::to_string(weir::random()) + ".part");
  const auto digest = co_await weir::attempt(client.incoming() | weir::also_to(weir::to_file(part))
                                             | weir::sha256());
  if (!digest) {
    co_await weir::blocking([part] { fs::remove(part); });
    digest.error().raise(); // Resets this connection, and is logged. The others carry on.
  }
  co_await weir::blocking([part, name = folder / *digest] { fs::rename(part, name); });
  co_await (weir::values(*digest + "\n") | client.outgoing());
}
// [/receive]

// [serve]
weir::task<> serve(fs::path folder, std::uint16_t port) {
  co_await weir::blocking([folder] { fs::create_directories(folder); });
  const auto listener = co_await weir::tcp_listen({.port = port});
  std::cout << "listening on " << to_string(listener.address()) << '\n' << std::flush;
  co_await listener.serve(
      [folder](weir::tcp_connection client) { return receive(client, folder); });
}
// [/serve]

} // namespace

int main(int argc, char** argv) {
  const std::string_view digits = argc == 3 ? argv[2] : "0";
  std::uint16_t port = 0;
  const auto [end, failure] = std::from_chars(digits.begin(), digits.end(), port);
  if (argc < 2 || argc > 3 || argv[1][0] == '-' || failure != std::errc{} || end != digits.end()) {
    std::cerr << "usage: upload FOLDER [PORT]\n";
    return 2;
  }
  return weir::run([&](weir::context&) { return serve(argv[1], port); });
}
