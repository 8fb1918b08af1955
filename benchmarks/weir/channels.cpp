#include "workloads.hpp"

#include "weir/messaging.hpp"

namespace bench {

double channels(number size) {
  namespace messaging = weir::messaging;
  number sum = 0;
  number acknowledged = 0; // Only the consumer's actor answers.
  weir::system actors;
  const messaging::app app{actors.root()};
  app.produce("numbers", weir::range(0, size) | weir::map([&](number each) {
                           const auto heard = [&, each](const weir::error* failure) {
                             acknowledged += failure == nullptr ? each : 0;
                           };
                           return messaging::message{each, {}, messaging::receipt::calling(heard)};
                         }));
  app.consume("numbers", [&](number each) { sum += each; });
  const stopwatch watch;
  actors.run(app.run());
  const double figure = watch.per_second(size);
  check("the sum", sum, sum_below(size));
  check("the sum of those acknowledged", acknowledged, sum_below(size));
  return figure;
}

} // namespace bench
