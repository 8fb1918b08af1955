#include "messages.hpp"

#include "schema.hpp"

#include "weir/actors/trace.hpp"
#include <weir/v1/node.pb.h>

#include <fmt/format.h>

#include <poll.h>
#include <unistd.h>

#include <climits>
#include <iostream>

namespace weir::tool {
namespace {

/// How far a tap's source may run ahead of its output.
constexpr std::uint64_t window_elements = 256;
constexpr std::uint64_t window_bytes = std::uint64_t{1024} * 1024;

v1::FindRequest named(const std::string& name) {
  v1::FindRequest request;
  request.set_name(name);
  return request;
}

v1::Signature signature_for(const connection& node, const message_request& request) {
  const auto actor = node.ask<v1::ActorRef>("/weir.v1.Node/Find", named(request.actor));
  std::vector<v1::Signature> fitting;
  std::vector<std::string> all;
  for (const v1::Signature& each : actor.protocol()) {
    if (each.message() == request.type) {
      return each;
    }
    if (request.type.empty() || each.message().ends_with('.' + request.type)) {
      fitting.push_back(each);
    }
    all.push_back(each.message());
  }
  if (fitting.size() != 1) {
    throw std::runtime_error{all.empty() ? fmt::format("\"{}\" takes no message", request.actor)
                                         : fmt::format("\"{}\" takes {}: choose one with --type",
                                                       request.actor, fmt::join(all, ", "))};
  }
  return fitting.front();
}

void send(const connection& node, const message_request& request, bool is_tell) {
  if (!request.traceparent.empty() && !trace_context::parse(request.traceparent)) {
    throw std::runtime_error{'"' + request.traceparent + "\" is not a W3C traceparent"};
  }
  const v1::Signature signature = signature_for(node, request);
  schema types{node};
  v1::AskRequest question;
  question.set_name(request.actor);
  question.set_tell(is_tell);
  question.set_traceparent(request.traceparent);
  *question.mutable_message() = types.from_json(
      signature.message(),
      request.json == "-" ? std::string{std::istreambuf_iterator{std::cin}, {}} : request.json);
  const auto answer = node.ask<v1::AskReply>("/weir.v1.Node/Ask", question);
  if (answer.has_reply()) {
    fmt::print("{}\n", types.to_json(signature.reply(), answer.reply().value()));
  }
}

// A write that blocked would leave the node's heartbeats unanswered, and the node would hang up.
void write_out(std::string_view text, connection::call& meanwhile) {
  while (!text.empty()) {
    if (pollfd output{STDOUT_FILENO, POLLOUT, 0}; ::poll(&output, 1, 20) > 0) {
      const ssize_t written =
          ::write(STDOUT_FILENO, text.data(), std::min<std::size_t>(text.size(), PIPE_BUF));
      if (written < 0) {
        throw error::from_errno("cannot write the output");
      }
      text.remove_prefix(static_cast<std::size_t>(written));
    } else {
      meanwhile.keep_alive();
    }
  }
}

} // namespace

void ask(const connection& node, const message_request& request) {
  send(node, request, false);
}

void tell(const connection& node, const message_request& request) {
  send(node, request, true);
}

void tap(const connection& node, const tap_request& request) {
  const auto offer = node.ask<v1::StreamTypes>("/weir.v1.Node/Describe", named(request.stream));
  if (!offer.takes().empty()) {
    throw std::runtime_error{fmt::format("\"{}\" takes {}, and only a source can be tapped",
                                         request.stream, offer.takes())};
  }
  schema types{node};
  v1::StreamFrame said;
  said.mutable_open()->set_name(request.stream);
  said.mutable_open()->set_receives(offer.gives());
  if (!offer.argument().empty()) {
    *said.mutable_open()->mutable_argument() = types.from_json(offer.argument(), request.argument);
  } else if (request.argument != tap_request{}.argument) {
    throw std::runtime_error{fmt::format("\"{}\" takes no argument", request.stream)};
  }

  connection::call stream{node, "/weir.v1.Node/Stream", forever};
  v1::StreamFrame heard;
  for (std::uint64_t elements = 0, bytes = 0; elements < request.limit && !heard.has_end();) {
    said.mutable_credit()->set_elements(std::min(elements + window_elements, request.limit));
    said.mutable_credit()->set_bytes(bytes + window_bytes);
    stream.write(said);
    said.clear_open();
    stream.read(heard);
    std::string lines;
    for (const std::string& each : heard.elements()) {
      lines += types.to_json(offer.gives(), each) + '\n';
      ++elements;
      bytes += each.size();
    }
    write_out(lines, stream);
  }
  if (heard.end().has_failure()) {
    throw std::runtime_error{
        fmt::format("\"{}\" failed: {}", request.stream, heard.end().failure().text())};
  }
}

} // namespace weir::tool
