#include "ends.hpp"

namespace weir::messaging {
namespace {

struct node_binding final : binding {
  explicit node_binding(node given) : here{std::move(given)} {}

  setting_map settings() override { return {{"peer", &address}, {"name", &name}}; }

  source<record_batch> incoming(on_ready ready) override {
    return detail::receive_from_nodes(here, name, std::move(ready));
  }

  sink<record_batch> outgoing(on_ready ready) override {
    return detail::send_to_node(here, address, name, std::move(ready));
  }

  node here;
  std::string address;
  std::string name;
};

} // namespace

source<record> node_source(node here, std::string name, on_ready ready) {
  return detail::receive_from_nodes(std::move(here), std::move(name), std::move(ready))
         | unpacked();
}

sink<record> node_sink(node here, std::string address, std::string name, on_ready ready) {
  return packed()
         | detail::send_to_node(here, std::move(address), std::move(name), std::move(ready));
}

connector node_connector(node here) {
  return make_connector("node", node_binding{std::move(here)});
}

} // namespace weir::messaging
