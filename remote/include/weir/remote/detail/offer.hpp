#pragma once

#include "weir/remote/detail/stream_end.hpp"
#include "weir/streams/source.hpp"
#include "weir/streams/sources.hpp"
#include "weir/streams/steps.hpp"

namespace weir {

/// What the maker of an offered stream knows of the run that it makes.
template <class Argument = std::monostate>
struct stream_request {
  Argument argument;

  /// The elements that the consumer has already. Above 0 only for a seekable source.
  std::uint64_t position = 0;

  /// The name in the consumer's verified certificate, or empty without TLS.
  std::string caller;
};

namespace detail {

/// A source, a flow or a sink, as compiled code sees it.
struct stream_offer {
  std::string takes;
  std::string gives;
  std::string argument_type{};
  bool seekable = false;
  bool once = false;

  /// The argument is still serialised.
  std::function<task<>(std::shared_ptr<stream_session>, stream_request<std::string>)> run{};
};

void parse_argument(proto& into, const std::string& bytes);

/// Says what each kind of stream takes and gives, and how to run it on a session.
template <class Stream>
struct served;

template <source_like Source>
struct served<Source> {
  using in = void;
  using out = element_of<Source>;

  static task<> run(const Source& stream, const std::shared_ptr<stream_session>& session) {
    return stream | elements_to(session);
  }
};

/// An operator or a sink, with the type of element that it is to take.
template <class In, class Operation>
struct applied_to {
  Operation operation;
};

template <class In, class Operation>
struct served<applied_to<In, Operation>> {
  using applied = std::invoke_result_t<const Operation&, decltype(elements_from<In>(nullptr))>;
  using in = In;
  using out = element_of<applied>;

  static task<> run(applied_to<In, Operation> stream, std::shared_ptr<stream_session> session) {
    auto rest = stream.operation(elements_from<In>(session));
    if constexpr (source_like<applied>) {
      co_await (std::move(rest) | elements_to(session));
    } else if constexpr (std::is_void_v<out>) {
      co_await std::move(rest);
    } else {
      out outcome = co_await std::move(rest);
      co_await (range(0, 1) | map([&outcome](int) { return outcome; }) | elements_to(session));
    }
  }
};

template <class In, class Result>
struct served<erased_operation<In, Result>> : served<applied_to<In, erased_operation<In, Result>>> {
  static task<> run(erased_operation<In, Result> stream, std::shared_ptr<stream_session> session) {
    return served<applied_to<In, erased_operation<In, Result>>>::run({std::move(stream)},
                                                                     std::move(session));
  }
};

template <class Stream>
concept offerable = requires { typename served<Stream>::out; };

template <class Argument, class Make>
stream_offer make_offer(Make make) {
  using kind = served<std::invoke_result_t<const Make&, stream_request<Argument>>>;
  stream_offer made{wire_name<typename kind::in>(), wire_name<typename kind::out>()};
  if constexpr (!std::is_same_v<Argument, std::monostate>) {
    made.argument_type = wire_name<Argument>();
  }
  if constexpr (wire_message<typename kind::out> || std::is_void_v<typename kind::out>) {
    made.run = [make = std::move(make)](std::shared_ptr<stream_session> session,
                                        stream_request<std::string> raw) {
      stream_request<Argument> request{{}, raw.position, std::move(raw.caller)};
      if constexpr (wire_message<Argument>) {
        parse_argument(request.argument, raw.argument);
      }
      return kind::run(make(std::move(request)), std::move(session));
    };
  }
  return made;
}

template <offerable Stream>
stream_offer offer_of(Stream stream) {
  return make_offer<std::monostate>(
      [stream = std::move(stream)](const stream_request<>&) { return stream; });
}

template <class Result, class Request>
auto argument_of(std::function<Result(Request)>)
    -> decltype(std::remove_cvref_t<Request>::argument);

} // namespace detail
} // namespace weir
