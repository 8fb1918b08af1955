#pragma once

#include "support/catch.hpp"
#include "support/program.hpp"

#include "weir/actors.hpp"
#include "weir/messaging.hpp"
#include "weir/streams/sinks.hpp"
#include "weir/streams/sources.hpp"

#include <item.pb.h>

#include <mutex>
#include <numeric>

namespace messaging_test {

using namespace std::chrono_literals;
using namespace weir::messaging;
using Catch::Matchers::ContainsSubstring;
using test::Item;
using weir::errc;
using weir::task;

inline Item item(int number) {
  Item made;
  made.set_number(number);
  return made;
}

inline std::vector<int> numbers(int first, int end) {
  std::vector<int> all(static_cast<std::size_t>(end - first));
  std::iota(all.begin(), all.end(), first);
  return all;
}

/// An app with this text as its configuration.
class configured : support::scratch_folder, public app {
public:
  configured(weir::system& system, const std::string& toml, std::vector<connector> connectors = {})
      : app{system.root(),
            {.config = file("weir.toml", toml),
             .connectors = std::move(connectors),
             .name = path().filename(),
             .drain_deadline = 1min}} {}

  [[nodiscard]] channel_status operator[](const std::string& name) const {
    const auto all = status();
    return *std::ranges::find(all, name, &channel_status::name);
  }
};

/// Notes how each of its messages was answered, from any thread. Read it once all is quiet.
struct answers {
  template <class T>
  message<T> watch(T payload, int id, std::string key = {}) {
    return message<T>{std::move(payload), metadata{std::move(key)},
                      receipt::calling([this, id](const weir::error* failure) {
                        const std::scoped_lock lock{mutex};
                        (failure == nullptr ? acked : refused).push_back(id);
                      })};
  }

  auto of(int count) {
    return weir::range(0, count) | weir::map([this](int each) { return watch(each, each); });
  }

  std::mutex mutex;
  std::vector<int> acked;
  std::vector<int> refused;
};

} // namespace messaging_test
