#include "stores.hpp"

#include <sqlite3.h>

#include <fstream>
#include <memory>

namespace soak {
namespace {

strings lines_of(const std::string& path) {
  strings lines;
  std::ifstream file{path};
  for (std::string each; std::getline(file, each);) {
    lines.push_back(each);
  }
  return lines;
}

strings rows_of(const std::string& path) {
  sqlite3* opened = nullptr;
  sqlite3_open(path.c_str(), &opened);
  const std::unique_ptr<sqlite3, int (*)(sqlite3*)> database{opened, sqlite3_close};
  strings rows;
  const auto add = [](void* into, int /*columns*/, char** values, char** /*names*/) {
    static_cast<strings*>(into)->emplace_back(*values);
    return 0;
  };
  if (sqlite3_exec(opened, "select text from notes", add, &rows, nullptr) != SQLITE_OK) {
    throw std::runtime_error{path + ": " + sqlite3_errmsg(opened)};
  }
  return rows;
}

} // namespace

audit audit_stores(const layout& places) {
  audit found;
  for (std::size_t sender = 0; sender < node_names.size(); ++sender) {
    for (const store kind : stores) {
      const std::string path = places.stored(layout::keeper(sender, kind), kind);
      const strings acknowledged = lines_of(places.acknowledged(sender, kind));
      found.acknowledged += acknowledged.size();
      for (const std::string& each :
           missing(acknowledged, kind == store::file ? lines_of(path) : rows_of(path))) {
        found.lost.push_back(each + " is not in the " + name_of(kind) + " store");
      }
    }
  }
  return found;
}

} // namespace soak
