#pragma once

#include "weir/remote/detail/stream_end.hpp"
#include "weir/streams/sinks.hpp"

namespace weir {

template <protocol_type Protocol>
class remote_actor;

namespace detail {

class node_core;

/// A Protobuf message of any type, serialised, or none.
struct any_argument {
  any_argument() = default;
  any_argument(std::string name, std::string content)
      : type{std::move(name)}, bytes{std::move(content)} {}

  template <wire_message Message>
  any_argument(const Message& message)
      : type{wire_name<Message>()}, bytes{message.SerializeAsString()} {}

  std::string type;
  std::string bytes;
};

struct stream_target {
  std::shared_ptr<node_core> node;
  std::string address;
  std::string name;
  any_argument argument;
  std::string sends{};
  std::string receives{};
};

std::shared_ptr<stream_session> open_stream(const stream_target& target);

[[noreturn]] void throw_no_result();

} // namespace detail

struct find_options {
  /// Accept an older actor that lacks some of the protocol. Those messages then fail one by one,
  /// with `errc::wrong_type`.
  bool partial = false;
};

/// Another node, by its address. Each use dials if it must, and waits for a node that has not
/// started yet for up to `connect_timeout`, and then fails with `errc::unreachable`. A name that
/// the node does not have is `errc::not_found`, and a mismatch of types `errc::wrong_type`.
class peer {
public:
  [[nodiscard]] const std::string& address() const noexcept { return address_; }

  /// The actor that the node exposes as `name`. The ref belongs to this run of that node.
  template <protocol_type Protocol>
  task<ref<Protocol>> find(std::string name, find_options options = {}) const {
    return as_ref<Protocol>(
        find_endpoint(*this, std::move(name), detail::codec_of<Protocol>, options));
  }

  /// The source that the node offers as `name`. Each run of it is a fresh run there.
  template <class T>
  auto source(std::string name, detail::any_argument argument = {}) const {
    return pipeline{
        [from = target<void, T>(std::move(name), std::move(argument))](run_scope& scope) {
          return detail::reading_elements<T>{detail::open_stream(from), scope};
        },
        ""};
  }

  /// The flow that the node offers as `name`. Like `hop`, it runs upstream in an actor of its own.
  template <class In, class Out>
  auto flow(std::string name, detail::any_argument argument = {}) const {
    return through<In, Out>(target<In, Out>(std::move(name), std::move(argument)));
  }

  /// The sink that the node offers as `name`. It finishes when that sink has, with its result.
  template <class T, class Result = void>
  auto sink(std::string name, detail::any_argument argument = {}) const {
    using element = std::conditional_t<std::is_void_v<Result>, T, Result>;
    return through<T, element>(target<T, Result>(std::move(name), std::move(argument)))
           | operation{[](auto results) -> task<Result> {
               return only<Result>(std::move(results) | to_vector());
             }};
  }

private:
  friend class node;
  template <protocol_type>
  friend class remote_actor;

  peer(std::shared_ptr<detail::node_core> node, std::string address);

  static task<detail::endpoint_ptr> find_endpoint(peer self, std::string name,
                                                  const detail::protocol_codec& codec,
                                                  find_options options);

  template <class Protocol>
  static task<ref<Protocol>> as_ref(task<detail::endpoint_ptr> found) {
    co_return ref<Protocol>{co_await std::move(found)};
  }

  template <class In, class Out>
  detail::stream_target target(std::string name, detail::any_argument argument) const {
    return {node_,
            address_,
            std::move(name),
            std::move(argument),
            detail::wire_name<In>(),
            detail::wire_name<Out>()};
  }

  template <class In, class Out>
  static auto through(detail::stream_target to) {
    return operation{[to = std::move(to)]<source_like Source>(Source upstream) {
      static_assert(std::same_as<element_of<Source>, In>,
                    "weir: this remote stage does not take this stream's elements.");
      return pipeline{[to, upstream = std::move(upstream)](run_scope& scope) {
        const auto session = detail::open_stream(to);
        return detail::reading_elements<Out>{
            session, scope,
            scope.spawn(detail::send_and_end(session, upstream | detail::elements_to(session)))};
      }};
    }};
  }

  template <class Result, class Element>
  static task<Result> only(task<std::vector<Element>> all) {
    [[maybe_unused]] std::vector<Element> results = co_await std::move(all);
    if constexpr (!std::is_void_v<Result>) {
      if (results.empty()) {
        detail::throw_no_result();
      }
      co_return std::move(results.front());
    }
  }

  std::shared_ptr<detail::node_core> node_;
  std::string address_;
};

} // namespace weir
