// A supervised actor, fed by a stream from another node.

#include <weir/remote.hpp>
#include <weir/supervision.hpp>

#include <readings.pb.h>

#include <iostream>

using quickstart::Reading;

// [actor]
struct report {};

class thermometer {
public:
  using protocol = weir::protocol<void(Reading), std::int64_t(report)>;

  void on(const Reading& reading) {
    if (reading.celsius() < -273) {
      throw std::out_of_range{"colder than absolute zero"};
    }
    warmest_ = std::max(warmest_, reading.celsius());
  }

  [[nodiscard]] std::int64_t on(report /*asked*/) const { return warmest_; }

private:
  std::int64_t warmest_ = -273;
};
// [/actor]

Reading reading_of(int celsius) {
  Reading made;
  made.set_celsius(celsius);
  return made;
}

int main() {
  return weir::run([](weir::context& ctx) -> weir::task<> {
    // [supervise]
    const weir::supervisor tree{ctx};
    const auto gauge = tree.child<thermometer>("gauge");
    co_await tree.start();
    // [/supervise]

    // [offer]
    const weir::node roof{ctx};
    roof.offer("readings", weir::values(12, -999, 17, 21, 19) | weir::map(reading_of));
    // [/offer]

    // [stream]
    const weir::node cellar{ctx};
    co_await (cellar.peer(roof.address()).source<Reading>("readings") | weir::send_to(gauge));
    const std::int64_t warmest = co_await gauge.ask(report{});
    std::cout << "warmest: " << warmest << '\n';
    // [/stream]
  });
}
