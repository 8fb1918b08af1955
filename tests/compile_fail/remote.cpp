#include "weir/remote.hpp"

// clang-format off

struct plain {};
struct other {};

void wrong_types(const weir::node& node, const weir::receiver<plain>& actor) {
  // error: weir: only Protobuf messages can go to another node.
  node.expose("actor", actor);
  // error: weir: only Protobuf messages can go to another node.
  node.offer("stream", weir::empty<other>());
}
