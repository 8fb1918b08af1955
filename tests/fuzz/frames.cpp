// Feeds arbitrary frames to a real node, on calls that it serves and on calls that it has made.
// An input is a list of steps: an action, a target, a length, and that many bytes.

#include "remote/puppet.hpp"

#include <random>

// NOLINTBEGIN(readability-identifier-naming): libFuzzer chooses these names.
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

namespace {

using namespace cast;
using weir::wire::method;

enum class action : std::uint8_t {
  call,
  link,
  say,
  close_input,
  cut,
  wait,
  use_peer,
  stall,
  count
};

/// Stands for the clerk's token, which differs in each run.
const std::string token_mark(16, 'T');

std::string step(action what, int target, const std::string& bytes = {}) {
  if (bytes.size() > UINT8_MAX) {
    throw std::length_error{"a step holds at most 255 bytes"};
  }
  return std::string{static_cast<char>(what), static_cast<char>(target),
                     static_cast<char>(bytes.size())}
         + bytes;
}

std::string call(method which, const std::string& first) {
  return step(action::call, static_cast<int>(which), first);
}

/// Steps that a correct peer might take. Random bytes alone would seldom get past a first frame.
std::vector<std::string> make_samples() {
  weir::v1::FindRequest find;
  find.set_name("clerk");
  weir::v1::AskRequest ask;
  ask.set_name("clerk");
  ask.mutable_message()->PackFrom(job(5ms));
  weir::v1::ActorRef far;
  far.set_address(puppet::address);
  far.set_incarnation(puppet::incarnation);
  far.set_token("far");
  far.add_protocol()->set_message("cast.Number");
  const std::string credit = stream_frame("credit { elements: 5 bytes: 100 }");

  std::vector<std::string> samples{
      call(method::find, find.SerializeAsString()),
      call(method::ask, ask.SerializeAsString()),
      call(method::stream, opening("count", "session: 'a' resuming: true") + credit),
      step(action::link, 1, declarations() + bind_to(1, token_mark)),
      step(action::use_peer, 0) + step(action::link, 1, declarations() + bind_to(1, token_mark)),
      step(action::use_peer, 1),
      step(action::use_peer, 2),
      step(action::use_peer, 3),
      step(action::cut, 0),
      step(action::wait, 40),
      step(action::wait, 200)};
  for (const char* name : {"count", "scale", "sum"}) {
    samples.push_back(call(method::stream, opening(name) + credit));
    samples.push_back(call(method::stream, opening(name, "session: 'a'") + credit));
  }
  for (const std::string& frame :
       {stream_frame("credit { elements: 9 received_elements: 1 }"),
        stream_frame(R"(elements: '\010\001' elements: '')"), stream_frame("end {}"),
        stream_frame("end { failure { code: 7 } }"), stream_frame("cancel: true"),
        message(1, 1, number(1).SerializeAsString()), message(1, 2, "", 1),
        message(1, 3, job(900ms).SerializeAsString(), 2), message(1, 4, "", 3),
        message(1, 5, order(far, 3, true).SerializeAsString()), message(0, 0, "", 1),
        bind_to(2, token_mark), control("unbind: true", 1),
        control("grant { channel: 1 messages: 9 bytes: 2000000 }"),
        control("stop { channel: 1 mode: DRAIN reason { shutdown: true } }"),
        control(
            "stopped { channel: 1 reason { failure { code: 8 } } backlog { key: 1 value: 3 } }"),
        control("spawn { factory: 'clerk' }", 0, 4), control("failure { code: 2 }", 0, 1),
        control("goodbye: true")}) {
    samples.push_back(step(action::say, 0, frame));
  }
  return samples;
}

class session {
public:
  void take(action what, std::uint8_t target, std::string bytes) {
    for (std::size_t at = 0; (at = bytes.find(token_mark, at)) != std::string::npos; ++at) {
      bytes.replace(at, token_mark.size(), peer_.packed_desk.token());
    }
    if (what == action::call) {
      peer_.call(static_cast<method>(target % 5)).say(bytes);
    } else if (what == action::link) {
      peer_.link(target).say(bytes);
    } else if (what == action::wait) {
      peer_.world.advance(target * 20ms);
    } else if (what == action::use_peer) {
      use_peer(target % 4);
    } else if (!peer_.lines.empty()) {
      act_on(*peer_.lines.rbegin()[target % std::ssize(peer_.lines)], what, bytes);
    }
    peer_.settle();
  }

private:
  static void act_on(line& chosen, action what, const std::string& bytes) {
    if (what == action::say) {
      chosen.say(bytes);
    } else if (what == action::close_input) {
      chosen.close_input();
    } else if (what == action::stall) {
      chosen.reads = !chosen.reads;
    } else {
      chosen.end(tl::make_unexpected(weir::error{weir::errc::connection_lost, "cut"}));
    }
  }

  void use_peer(int how) {
    const weir::peer far = peer_.node.peer(puppet::address);
    const auto far_clerk = peer_.node.unpack<clerk::protocol>(peer_.far_clerk());
    if (how == 0) {
      waits_.push_back(far_clerk.ask(Recall{}).share());
      waits_.push_back(far_clerk.stopped().share());
    } else if (how == 1) {
      far_clerk.tell(number(1, 1U << 20U)); // Fills the channel's window.
      far_clerk.tell(number(2));
      waits_.push_back(far_clerk.send(number(3)).share());
    } else {
      const numbers stream = how == 2 ? count_on(far, 9) : scale_on(far, counting(0, 40), 2);
      waits_.push_back(start(peer_.world.root(), gather(stream, gathered_)).share());
    }
  }

  values gathered_;
  puppet peer_{{.max_buffered_bytes = std::size_t{4} << 20U}};
  std::vector<weir::detail::future_share> waits_;
};

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  session run;
  std::string_view rest{reinterpret_cast<const char*>(data), size};
  for (int steps = 0; rest.size() >= 3 && steps < 40; ++steps) {
    const auto byte = [&rest](std::size_t at) { return static_cast<std::uint8_t>(rest[at]); };
    const std::string_view bytes = rest.substr(3, byte(2));
    run.take(static_cast<action>(byte(0) % static_cast<int>(action::count)), byte(1),
             std::string{bytes});
    rest.remove_prefix(3 + bytes.size());
  }
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t max_size, unsigned seed) {
  static const std::vector<std::string> samples = make_samples();
  std::minstd_rand dice{seed};
  const std::string& sample = samples[dice() % samples.size()];
  std::size_t whole = 0; // The end of the last step that is complete.
  while (whole + 3 <= size && whole + 3 + data[whole + 2] <= size) {
    whole += 3U + data[whole + 2];
  }
  if (dice() % 3 != 0 || whole + sample.size() > max_size) {
    return LLVMFuzzerMutate(data, size, max_size);
  }
  std::ranges::copy(sample, data + whole);
  return whole + sample.size();
}
// NOLINTEND(readability-identifier-naming)
