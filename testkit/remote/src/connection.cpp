#include "connection.hpp"

namespace weir::detail::simulated {

connection::connection(std::shared_ptr<fabric> wires, std::uint64_t number,
                       std::shared_ptr<station> from, std::string to, wire::method which)
    : wires_{std::move(wires)}, number_{number}, to_{std::move(to)}, which_{which} {
  client_.host = std::move(from);
}

bool connection::joins(const std::string& one, const std::string& other) const {
  return std::minmax(client_.host->name, to_) == std::minmax(one, other);
}

bool connection::touches(const station& host) const {
  return client_.host.get() == &host || server_.host.get() == &host;
}

bool connection::left_open_by(const station& host) const {
  return (client_.host.get() == &host && !client_.finished)
         || (server_.host.get() == &host && !server_.finished);
}

bool connection::carries_from(const side& sender) const {
  return &sender == &client_ ? wires_->passes(client_.host->name, to_)
                             : wires_->passes(to_, client_.host->name);
}

void connection::arrive() {
  server_.host = wires_->find(to_);
  if (server_.host && server_.host->accept) {
    server_.host->accept({which_, {shared_from_this(), &server_}, client_.host->name, forever});
    if (cut_off_) {
      time_out();
    }
  } else {
    server_.post([](side& client) { client.end_soon("connection refused"); });
  }
}

void connection::reset() {
  client_.cancel();
  server_.cancel();
}

void connection::time_out() {
  for (side* each : {&client_, &server_}) {
    if (each->host) {
      wires_->after(each->host->failure_timeout,
                    [self = shared_from_this(), each, began = partitions_] {
                      if (self->partitions_ == began) {
                        each->cancel();
                      }
                    });
    }
  }
}

void connection::review() {
  const bool was_cut_off =
      std::exchange(cut_off_, !carries_from(client_) || !carries_from(server_));
  if (!was_cut_off) {
    if (cut_off_) {
      time_out();
    }
    return;
  }
  partitions_ += cut_off_ ? 0 : 1;
  for (side* each : {&client_, &server_}) {
    for (std::size_t held = each->on_the_way.size(); held > 0; --held) {
      each->schedule_delivery();
    }
  }
}

void connection::drop() noexcept {
  for (side* each : {&client_, &server_}) {
    each->finished = true;
    each->listener = nullptr;
  }
}

void connection::side::start(std::shared_ptr<wire::call_listener> given) {
  listener = std::move(given);
  if (this == &owner_.client_) {
    post([this](side& /*server*/) { owner_.arrive(); });
    owner_.review();
  }
}

void connection::side::send(wire::frame bytes) {
  if (finished) {
    return;
  }
  unsent += bytes->size();
  post([this, bytes = std::move(bytes)](side& receiver) {
    unsent -= bytes->size();
    if (const auto hearer = receiver.listener) {
      hearer->received(*bytes);
    }
    if (const auto hearer = listener; hearer && on_the_way.empty()) {
      hearer->drained();
    }
  });
}

void connection::side::finish(result<void> outcome) {
  if (std::exchange(finished, true)) {
    return;
  }
  post([this, outcome = std::move(outcome)](side& receiver) {
    if (this == &owner_.server_) {
      receiver.end(
          outcome ? outcome
                  : tl::make_unexpected(error{outcome.error().code(), outcome.error().what()}));
      end({});
    } else if (const auto hearer = receiver.listener) {
      hearer->input_closed();
    }
  });
}

void connection::side::cancel() {
  finished = true;
  on_the_way.clear();
  post([](side& receiver) { receiver.end_soon("connection reset"); });
  end_soon("connection lost");
}

void connection::side::post(std::function<void(side&)> event) {
  on_the_way.push_back(std::move(event));
  schedule_delivery();
}

void connection::side::schedule_delivery() {
  owner_.wires_->after_a_delay([self = owner_.shared_from_this(), this] {
    if (!on_the_way.empty() && self->carries_from(*this)) {
      const auto event = std::move(on_the_way.front());
      on_the_way.pop_front();
      event(other());
    }
  });
}

void connection::side::end(const result<void>& outcome) {
  finished = true;
  if (const auto hearer = std::exchange(listener, nullptr)) {
    hearer->ended(outcome);
  }
  if (!other().listener) {
    owner_.wires_->forget(owner_.number_);
  }
}

void connection::side::end_soon(const char* why) {
  owner_.wires_->after({}, [self = owner_.shared_from_this(), this, why] {
    end(tl::make_unexpected(error{errc::connection_lost, why}));
  });
}

} // namespace weir::detail::simulated
