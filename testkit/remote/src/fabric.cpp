#include "fabric.hpp"

#include "connection.hpp"

#include "weir/actors/engine.hpp"

namespace weir::detail::simulated {
namespace {

std::string address_of(const std::string& host) {
  return host + ":7400";
}

class wire_clock {
public:
  using protocol = weir::protocol<void(scheduled)>;

  wire_clock(context& ctx, std::shared_ptr<fabric> wires) : ctx_{ctx}, wires_{std::move(wires)} {}
  ~wire_clock() { wires_->clear(); }

  void on(scheduled next) { ctx_.after(next.delay, std::move(next.event)); }

private:
  context& ctx_;
  std::shared_ptr<fabric> wires_;
};

class simulated_transport final : public wire::transport {
public:
  simulated_transport(std::shared_ptr<fabric> wires, std::shared_ptr<station> host)
      : wires_{std::move(wires)}, host_{std::move(host)} {}

  std::string listen() override { return address_of(host_->name); }
  void serve(std::function<void(wire::incoming_call)> accept) override {
    host_->accept = std::move(accept);
  }

  std::shared_ptr<wire::call> dial(const std::string& address, wire::method which) override {
    return host_->up ? wires_->dial(host_, address, which) : nullptr;
  }

  // A world cannot block, so the calls get their time in the background.
  void close(duration patience) noexcept override {
    host_->accept = nullptr;
    if (std::exchange(host_->up, false)) {
      wires_->after(patience, [wires = wires_, host = host_] {
        wires->reset([&](const connection& each) { return each.left_open_by(*host); });
      });
    }
  }

private:
  std::shared_ptr<fabric> wires_;
  std::shared_ptr<station> host_;
};

} // namespace

std::shared_ptr<fabric> fabric::start(context& root) {
  auto wires = std::make_shared<fabric>();
  wires->clock_ = root.spawn<wire_clock>(wires);
  return wires;
}

std::unique_ptr<wire::transport> fabric::plug_in(const std::string& name,
                                                 const node_options& options) {
  if (find(name)) {
    throw error{errc::io, "cannot listen on " + address_of(name) + ": Address already in use"};
  }
  stations_[name] = std::make_shared<station>(station{name, options.failure_timeout});
  return std::make_unique<simulated_transport>(shared_from_this(), stations_[name]);
}

std::shared_ptr<wire::call> fabric::dial(const std::shared_ptr<station>& from,
                                         const std::string& address, wire::method which) {
  auto made = std::make_shared<connection>(shared_from_this(), ++dialled_, from,
                                           address.substr(0, address.rfind(':')), which);
  connections_.emplace(dialled_, made);
  return made->client();
}

void fabric::unplug(const std::string& name) {
  if (const auto host = find(name)) {
    host->up = false;
    reset([&](const connection& each) { return each.touches(*host); });
  }
}

void fabric::reset(const std::function<bool(const connection&)>& chosen) {
  for (const auto& [number, each] : connections_) {
    if (chosen(*each)) {
      each->reset();
    }
  }
}

void fabric::block(const std::string& from, const std::string& to) {
  blocked_.emplace(from, to);
  review_connections();
}

void fabric::heal() {
  blocked_.clear();
  review_connections();
}

void fabric::set_paused(const std::string& name, bool paused) {
  paused ? void(paused_.insert(name)) : void(paused_.erase(name));
  review_connections();
}

void fabric::review_connections() {
  for (const auto& [number, each] : connections_) {
    each->review();
  }
}

bool fabric::passes(const std::string& from, const std::string& to) const {
  return (blocked_.empty() || !blocked_.contains({from, to})) && !paused_.contains(from)
         && !paused_.contains(to);
}

std::shared_ptr<station> fabric::find(const std::string& name) const {
  const auto found = stations_.find(name);
  return found != stations_.end() && found->second->up ? found->second : nullptr;
}

void fabric::after(duration delay, std::function<void()> event) const {
  clock_.tell(scheduled{{}, delay, std::move(event)});
}

void fabric::after_a_delay(std::function<void()> event) const {
  const auto spread =
      static_cast<std::uint64_t>(std::max(most_delay - least_delay, duration::zero()).count()) + 1;
  after(least_delay + duration{clock_.endpoint().engine().random() % spread}, std::move(event));
}

void fabric::clear() {
  for (const auto& [number, each] : std::exchange(connections_, {})) {
    each->drop();
  }
}

} // namespace weir::detail::simulated
