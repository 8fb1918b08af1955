#include "schema.hpp"

#include "weir/observe/detail/text.hpp"

#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/util/json_util.h>
#include <reflection.pb.h>

namespace weir::tool {
namespace {

namespace pb = google::protobuf;

constexpr const char* reflect = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo";

/// Takes a file out of `files`, and adds it to `types` after those that it imports.
void build(const std::string& name, std::map<std::string, pb::FileDescriptorProto>& files,
           pb::DescriptorPool& types) {
  if (const auto file = files.extract(name)) {
    for (const std::string& each : file.mapped().dependency()) {
      build(each, files, types);
    }
    types.BuildFile(file.mapped());
  }
}

} // namespace

std::unique_ptr<pb::Message> schema::make(const std::string& type) {
  if (types_.FindMessageTypeByName(type) == nullptr) {
    ReflectionRequest request;
    request.set_file_containing_symbol(type);
    const auto response = node_.ask<ReflectionResponse>(reflect, request);
    std::map<std::string, pb::FileDescriptorProto> files;
    for (const std::string& bytes : response.found().files()) {
      if (pb::FileDescriptorProto file; file.ParseFromString(bytes)) {
        files.emplace(file.name(), file);
      }
    }
    while (!files.empty()) {
      build(std::string{files.begin()->first}, files, types_);
    }
  }
  const pb::Descriptor* found = types_.FindMessageTypeByName(type);
  if (found == nullptr) {
    throw std::runtime_error{node_.address() + " cannot describe " + type
                             + ", as happens if that is compiled for LITE_RUNTIME"};
  }
  return std::unique_ptr<pb::Message>{factory_.GetPrototype(found)->New()};
}

pb::Any schema::from_json(const std::string& type, const std::string& json) {
  const auto message = make(type);
  if (const auto status = pb::util::JsonStringToMessage(json, message.get()); !status.ok()) {
    const std::string why{status.message()};
    throw std::runtime_error{"the JSON is not a " + type + ": " + why.substr(0, why.find('\n'))};
  }
  pb::Any packed;
  packed.PackFrom(*message);
  return packed;
}

std::string schema::to_json(const std::string& type, const std::string& bytes) {
  const auto message = make(type);
  if (!message->ParseFromString(bytes)) {
    throw std::runtime_error{node_.address() + " sent a " + type + " that could not be read"};
  }
  return detail::to_json(*message, true);
}

} // namespace weir::tool
