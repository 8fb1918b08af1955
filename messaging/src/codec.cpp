#include "weir/messaging/codec.hpp"

#include "weir/actors/error.hpp"

#include <google/protobuf/message.h>
#include <google/protobuf/util/json_util.h>

#include <climits>

namespace weir::messaging {

namespace util = google::protobuf::util;

std::string encode(const google::protobuf::Message& payload, format as) {
  std::string bytes;
  util::JsonPrintOptions options;
  options.always_print_primitive_fields = true;
  options.preserve_proto_field_names = true;
  if (as == format::binary ? !payload.SerializeToString(&bytes)
                           : !util::MessageToJsonString(payload, &bytes, options).ok()) {
    throw error{errc::bad_input, "cannot encode this " + payload.GetTypeName()};
  }
  return bytes;
}

void decode(std::string_view bytes, format as, google::protobuf::Message& into) {
  if (as == format::binary) {
    if (bytes.size() > INT_MAX
        || !into.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
      throw error{errc::bad_input, "the payload is not a binary " + into.GetTypeName()};
    }
    return;
  }
  util::JsonParseOptions options;
  options.ignore_unknown_fields = true;
  if (const auto status = util::JsonStringToMessage({bytes.data(), bytes.size()}, &into, options);
      !status.ok()) {
    const std::string why{status.message()};
    throw error{errc::bad_input, "the payload is not a " + into.GetTypeName()
                                     + " in JSON: " + why.substr(0, why.find('\n'))};
  }
}

} // namespace weir::messaging
