#include "etcd_server.hpp"

#include "support/logged.hpp"
#include "support/port.hpp"

namespace cast {
namespace {

std::string name_of(std::size_t member) {
  return "etcd" + std::to_string(member);
}

} // namespace

std::vector<etcd_servers::place> etcd_servers::on_loopback(std::size_t size) {
  std::vector<place> free;
  free.reserve(size);
  for (std::size_t each = 0; each < size; ++each) {
    free.push_back({support::reserve_address(), support::reserve_address()});
  }
  return free;
}

etcd_servers::etcd_servers(std::vector<place> given, std::string certs)
    : places{std::move(given)}, certs_{std::move(certs)}, running_(places.size()) {
  for (std::size_t each = 0; each < places.size(); ++each) {
    start(each);
  }
}

std::string etcd_servers::address(std::size_t first) const {
  std::string all = "etcd://";
  for (std::size_t each = 0; each < places.size(); ++each) {
    all += (each == 0 ? "" : ",") + places[(first + each) % places.size()].clients;
  }
  return all;
}

void etcd_servers::start(std::size_t member) {
  std::string everyone;
  for (std::size_t each = 0; each < places.size(); ++each) {
    everyone += (each == 0 ? "" : ",") + name_of(each) + "=http://" + places[each].peers;
  }
  const place& own = places[member];
  const std::string clients = (certs_.empty() ? "http://" : "https://") + own.clients;
  support::strings command = own.launcher;
  command.insert(command.end(),
                 {"etcd", "--name=" + name_of(member), "--data-dir=" + folder_ / name_of(member),
                  "--listen-client-urls=" + clients, "--advertise-client-urls=" + clients,
                  "--listen-peer-urls=http://" + own.peers,
                  "--initial-advertise-peer-urls=http://" + own.peers,
                  "--initial-cluster=" + everyone, "--enable-grpc-gateway=false"});
  if (!certs_.empty()) {
    command.insert(command.end(),
                   {"--client-cert-auth", "--trusted-ca-file=" + certs_ + "/authority.crt",
                    "--cert-file=" + certs_ + "/etcd.crt", "--key-file=" + certs_ + "/etcd.key"});
  }
  running_[member].emplace(support::logged_to(folder_ / "log", std::move(command)));
}

void etcd_servers::wipe(std::size_t member) const {
  std::filesystem::remove_all(folder_ / name_of(member));
}

} // namespace cast
