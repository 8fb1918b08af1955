#pragma once

#include "weir/remote/node.hpp"

namespace weir::detail {

/// What an observer needs of a node. Requests and reports are serialised, since only the observer
/// knows their types.
struct node_inspection {
  using answerer = std::function<task<std::string>(std::string request)>;

  struct link_reading {
    std::string address;
    std::size_t unsent_bytes;
  };

  /// Serves `weir.v1.Inspection`, each call in an actor of its own. An empty `answer` ends that.
  static void serve(const node& here, answerer answer);

  /// One attempt at the service of the node at `address`.
  static task<std::string> call(node here, std::string address, std::string request);

  /// The nodes that this one exchanges actor messages with.
  static std::vector<link_reading> links(const node& here);

  static std::vector<std::string> exposed(const node& here);

  /// Leaves out packed streams, whose names are secret.
  static std::vector<std::string> offered(const node& here);
};

} // namespace weir::detail
