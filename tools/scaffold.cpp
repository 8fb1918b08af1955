#include "scaffold.hpp"

#include "weir/actors/error.hpp"

#include <algorithm>
#include <fstream>
#include <map>

namespace weir::tool {
namespace {

namespace fs = std::filesystem;

std::string filled_in(std::string text, const std::string& name) {
  constexpr std::string_view blank = "@name@";
  for (std::size_t place = 0; (place = text.find(blank, place)) != std::string::npos;) {
    text.replace(place, blank.size(), name);
  }
  return text;
}

bool is_fit_name(const std::string& name) {
  return !name.empty() && std::isalpha(static_cast<unsigned char>(name.front())) != 0
         && std::ranges::all_of(name, [](unsigned char each) {
              return std::isalnum(each) != 0 || each == '_' || each == '-';
            });
}

} // namespace

std::vector<fs::path> make_service(fs::path folder) {
  const std::map<fs::path, std::string> templates{
#include "template_files.inc"
  };
  folder = folder.has_filename() ? folder : folder.parent_path();
  const std::string name = fs::weakly_canonical(folder).filename();
  if (!is_fit_name(name)) {
    throw std::runtime_error{'"' + name
                             + "\" cannot name a service: begin with a letter, and "
                               "go on with letters, digits, _ and -"};
  }
  if (fs::exists(folder) && (!fs::is_directory(folder) || !fs::is_empty(folder))) {
    throw std::runtime_error{folder.string() + " exists already, and is not an empty folder"};
  }
  fs::create_directories(folder);
  std::vector<fs::path> written;
  for (const auto& [file, text] : templates) {
    const fs::path& path = written.emplace_back(folder / file.stem()); // Less its ".in".
    if (!(std::ofstream{path} << filled_in(text, name) << std::flush)) {
      throw error::from_errno("cannot write " + path.string());
    }
  }
  return written;
}

} // namespace weir::tool
