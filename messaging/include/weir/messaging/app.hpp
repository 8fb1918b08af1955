#pragma once

#include "weir/messaging/detail/handler.hpp"
#include "weir/messaging/emitter.hpp"
#include "weir/messaging/status.hpp"
#include "weir/streams/generator.hpp"

namespace weir::messaging {

struct app_options {
  /// The TOML file. With none, every channel is in memory unless the environment says otherwise.
  std::filesystem::path config{};

  /// Those that the configuration may name, beside `memory`.
  std::vector<connector> connectors{};

  /// The first part of its actors' paths.
  std::string name = "channels";

  /// How long a stop waits for messages under way. The rest are refused, so brokers keep them.
  duration drain_deadline = std::chrono::seconds{5};
};

namespace detail {

class app_core;

/// What one supervised actor does, between a channel that it reads and one that it writes.
struct part_spec {
  channel* in = nullptr;
  channel* out = nullptr;
  std::shared_ptr<queue_base> from{};
  std::shared_ptr<keeper> kept_by{};
  std::function<task<>()> body{};
};

template <class Function>
auto produced_by(Function function) {
  using result = weir::detail::eventual_result_t<Function&>;
  using item = typename item_of<result>::type;
  static_assert(std::same_as<result, std::optional<item>>,
                "weir: a producer must return a std::optional, which is empty at the end.");
  return from_generator([function = std::move(function)]() -> generator<item> {
    Function own = function;
    for (result next; (next = co_await weir::detail::call_as_task(std::ref(own)));) {
      co_yield std::move(*next);
    }
  });
}

} // namespace detail

/// A service's handlers, between named channels. Declare them all from one thread, and then start.
/// It is a child of its owner, and drains when that stops. Copies are the same app.
///
/// Each handler runs in an actor of its own. A function takes `T`, `const T&` or
/// `const message<T>&`; or `message<T>`, to answer by hand. It may be a coroutine. A throw counts
/// as a failure of that message, which its channel's settings deal with.
class app {
public:
  explicit app(context& owner, app_options options = {});

  /// Writes a source of payloads or messages to `out`. A failure runs it again from its start.
  template <source_like Source>
  void produce(const std::string& out, Source from) const {
    using payload = detail::payload_t<element_of<Source>>;
    detail::channel& to = channel<payload>(out);
    add({.out = &to, .body = [&to, from = std::move(from)] {
           return from | until(to.sources_end) | detail::into<payload>(to);
         }});
  }

  /// Calls a function or a coroutine on demand, until its `std::optional` is empty.
  template <std::invocable Function>
  void produce(const std::string& out, Function function) const {
    produce(out, detail::produced_by(std::move(function)));
  }

  /// The function returns a payload or a message, or a `std::optional` or `std::vector` of them.
  /// Bare payloads get the key and headers of the message that they were made from.
  template <detail::handler_function Function>
  void process(const std::string& in, const std::string& out, Function function,
               handler_options options = {}) const {
    static_assert(!std::is_void_v<typename detail::signature<Function>::result>,
                  "weir: a processor must return something; use consume if it has no result.");
    handle(in, &channel<typename detail::signature<Function>::out>(out), std::move(function),
           options);
  }

  template <detail::handler_function Function>
  void consume(const std::string& in, Function function, handler_options options = {}) const {
    static_assert(std::is_void_v<typename detail::signature<Function>::result>,
                  "weir: a consumer must return nothing; use process to pass its result on.");
    handle(in, nullptr, std::move(function), options);
  }

  /// A whole flow from `message<In>` to messages. It answers each, or passes its receipt on.
  template <class In, class Apply>
  void process(const std::string& in, const std::string& out, operation<Apply> flow) const {
    using made = element_of<decltype(flow(std::declval<source<message<In>>>()))>;
    static_assert(detail::is_message<made>, "weir: a flow between channels must give messages.");
    detail::channel& to = channel<detail::payload_t<made>>(out);
    stream<In>(in, &to, std::move(flow) | detail::into<detail::payload_t<made>>(to));
  }

  /// A whole sink of `message<In>`, which answers each.
  template <class In, class Apply>
  void consume(const std::string& in, operation<Apply> sink) const {
    stream<In>(in, nullptr, std::move(sink));
  }

  /// What is sent before the start waits in the emitter's buffer.
  template <class T>
  [[nodiscard]] messaging::emitter<T> emitter(const std::string& out,
                                              emitter_options options = {}) const {
    detail::channel& to = channel<T>(out);
    const auto buffer = std::make_shared<detail::queue<T>>();
    const pipeline sent{
        [buffer](run_scope& scope) { return detail::reading<T>{buffer.get(), &scope}; }};
    add_emitter(
        {.out = &to, .from = buffer, .body = [&to, sent] { return sent | detail::into<T>(to); }},
        options);
    return {owner(), out, buffer, options.when_full};
  }

  /// Reads the configuration, checks the wiring and starts the handlers. Throws `errc::bad_input`
  /// with a line for every fault. It does not wait for connections: see `status`.
  void start() const;

  /// Waits until every channel has ended and its connector has tried to commit. Throws the failure
  /// that stopped a channel, if one did, or `errc::timeout` if a stop missed its deadline.
  task<> finished() const;

  /// `start`, and then `finished`.
  task<> run() const;

  /// Stops the sources at once, lets the rest drain, and waits as `finished` does.
  task<> stop() const;

  /// Every channel, by name. Once started, any thread may ask.
  [[nodiscard]] std::vector<channel_status> status() const;

private:
  template <class T>
  detail::channel& channel(const std::string& name) const {
    return channel(name, detail::payload_type_of<T>);
  }

  template <class Function>
  void handle(const std::string& in, detail::channel* out, Function function,
              handler_options options) const {
    using traits = detail::signature<Function>;
    check(in, options, traits::awaits, traits::manual);
    detail::part_spec part = reader(channel<typename traits::in>(in), out, traits::manual);
    part.body = [calls = std::make_shared<detail::handler<Function>>(std::move(function), options,
                                                                     *part.in, *part.from, out),
                 kept_by = part.kept_by] { return calls->run(kept_by); };
    add(std::move(part));
  }

  template <class In, class Sink>
  void stream(const std::string& in, detail::channel* out, Sink sink) const {
    detail::part_spec part = reader(channel<In>(in), out, true);
    source<message<In>> lent =
        detail::lent_from(static_cast<detail::queue<In>&>(*part.from), part.kept_by);
    part.body = [lent = std::move(lent), sink = std::move(sink)]() -> task<> {
      static_cast<void>(co_await (lent | sink));
    };
    add(std::move(part));
  }

  [[nodiscard]] context& owner() const noexcept;
  [[nodiscard]] detail::channel& channel(const std::string& name,
                                         const detail::payload_type& type) const;
  static detail::part_spec reader(detail::channel& in, detail::channel* out, bool answers);
  void check(const std::string& in, handler_options options, bool awaits, bool manual) const;
  void add(detail::part_spec part) const;
  void add_emitter(detail::part_spec part, emitter_options options) const;

  std::shared_ptr<detail::app_core> core_;
};

} // namespace weir::messaging
