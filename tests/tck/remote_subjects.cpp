#include "subject.hpp"

#include "weir/remote.hpp"

#include <google/protobuf/wrappers.pb.h>

namespace weir::tck {
namespace {

using boxed = google::protobuf::Int64Value;

boxed box(number value) {
  boxed made;
  made.set_value(value);
  return made;
}

} // namespace

std::vector<subject> remote_subjects(context& owner) {
  const node server{owner};
  server.offer("count", [](const stream_request<boxed>& request) {
    return range(0, request.argument.value()) | map(box);
  });
  server.offer("broken", broken() | map(box));
  server.offer<boxed>("same", map(std::identity{}));

  const peer far = node{owner}.peer(server.address());
  const auto unbox = map([](const boxed& each) -> number { return each.value(); });
  subject counted = as_source("remote_source", [=](number count) {
    return far.source<boxed>("count", box(count)) | unbox;
  });
  counted.make_failed = [=](context& parent) {
    return to_publisher(parent, numbers{far.source<boxed>("broken") | unbox});
  };
  return {counted, as_identity("remote_flow", map(box) | far.flow<boxed, boxed>("same") | unbox)};
}

} // namespace weir::tck
