#pragma once

#include "connection.hpp"

#include <google/protobuf/any.pb.h>
#include <google/protobuf/dynamic_message.h>

namespace weir::tool {

/// Turns JSON into a node's messages and back, by asking the node for their types.
class schema {
public:
  explicit schema(const connection& node) : node_{node} {}

  google::protobuf::Any from_json(const std::string& type, const std::string& json);

  /// One line, with every field.
  std::string to_json(const std::string& type, const std::string& bytes);

private:
  std::unique_ptr<google::protobuf::Message> make(const std::string& type);

  const connection& node_;
  google::protobuf::DescriptorPool types_;
  google::protobuf::DynamicMessageFactory factory_;
};

} // namespace weir::tool
