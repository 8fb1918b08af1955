// Channels in memory: an emitter, a coroutine, a flow, and a consumer that answers by hand.

#include "weir/actors.hpp"
#include "weir/messaging.hpp"

#include <iostream>

namespace {

using namespace std::chrono_literals;
namespace messaging = weir::messaging;
using messaging::message;

weir::task<> tour(weir::context& ctx) {
  const messaging::app app{ctx};
  // [handlers]
  const auto price = [](const std::string& item) -> weir::task<int> {
    co_await weir::sleep(1ms);
    co_return static_cast<int>(item.size());
  };
  app.process("orders", "prices", price, {.concurrency = 8});

  app.process<int>("prices", "batches", messaging::filter_payloads([](int each) {
                                          return each > 0;
                                        }) | messaging::batch_payloads(10ms));

  app.consume("batches", [](message<std::vector<int>> batch) {
    std::cout << "stored " << batch.payload.front() << '\n';
    batch.ack();
  });
  // [/handlers]

  // [emitter]
  const auto orders = app.emitter<std::string>("orders");
  app.start();
  co_await orders.send("bolt"); // Until its batch has been acknowledged.
  co_await app.stop();
  // [/emitter]
}

} // namespace

int main() {
  return weir::run(tour);
}
