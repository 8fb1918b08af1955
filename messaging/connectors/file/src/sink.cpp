#include "ends.hpp"

#include "weir/messaging/batched.hpp"
#include "weir/messaging/detail/handle.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>

namespace weir::messaging {
namespace {

void close_file(std::FILE* file) noexcept {
  static_cast<void>(std::fclose(file)); // Every batch has been written, and checked.
}

class appender final : public batch_writer {
public:
  explicit appender(line_file options)
      : options_{std::move(options)}, file_{std::fopen(options_.path.c_str(), "a+e")} {
    check(file_ != nullptr && std::setvbuf(file_.get(), nullptr, _IONBF, 0) == 0);
    // A killed writer can leave half a line, which must not spoil the next.
    if (std::fseek(file_.get(), -1, SEEK_END) == 0) {
      text_ = std::fgetc(file_.get()) == '\n' ? "" : "\n";
      check(std::fseek(file_.get(), 0, SEEK_END) == 0);
    }
  }

  void write(std::span<record_batch> batches) override {
    std::vector<record_batch> passed; // Those that came before a refused one.
    for (record_batch& batch : batches) {
      // One search of them all is much quicker than one of each.
      const bool suspect = has_line_end(batch.all_payloads());
      for (std::size_t index = 0; index < batch.size();) {
        const std::string_view line = batch.payload(index++);
        if (detail::is_blank(line) || line.size() > options_.max_line_bytes
            || (suspect && has_line_end(line))) {
          passed.push_back(batch.take(std::exchange(index, 0) - 1));
          batch.take(1).nack(
              {errc::bad_input, "the payload is blank, too long, or more than one line"});
        } else {
          text_.append(line).push_back('\n');
        }
      }
    }
    if (const std::size_t written = std::fwrite(text_.data(), 1, text_.size(), file_.get());
        written < text_.size()) {
      take_back(written);
      check(false);
    }
    text_.clear();
    // A terminal or a pipe cannot be synced.
    check(!options_.sync || ::fdatasync(::fileno(file_.get())) == 0 || errno == EINVAL);
    std::ranges::for_each(passed, &record_batch::ack);
  }

private:
  // A full disk must not leave half a line. What another writer has added since must stay.
  void take_back(std::size_t written) const noexcept {
    const int reason = errno;
    const int file = ::fileno(file_.get());
    if (struct stat found{};
        ::fstat(file, &found) == 0 && found.st_size == ::lseek(file, 0, SEEK_CUR)) {
      std::ignore = ::ftruncate(file, found.st_size - static_cast<off_t>(written));
    }
    errno = reason;
  }

  static bool has_line_end(std::string_view text) noexcept {
    return text.find('\n') != std::string::npos || text.find('\r') != std::string::npos;
  }

  void check(bool succeeded) const {
    if (!succeeded) {
      throw error::from_errno("cannot write " + options_.path.string());
    }
  }

  line_file options_;
  detail::handle<std::FILE, close_file> file_;
  std::string text_;
};

struct file_binding final : binding {
  setting_map settings() override {
    return {{"path", &file.path},
            {"position", &file.position},
            {"sync", &file.sync},
            {"max_line_bytes", &file.max_line_bytes}};
  }

  source<record_batch> incoming(on_ready ready) override {
    return detail::read_lines(file, std::move(ready));
  }
  sink<record_batch> outgoing(on_ready ready) override {
    return detail::append_lines(file, std::move(ready));
  }
  [[nodiscard]] format default_format() const override { return format::json; }

  line_file file;
};

} // namespace

sink<record_batch> detail::append_lines(line_file file, on_ready ready) {
  require_setting(file.path.native(), "path");
  return batched([file = std::move(file)] { return std::make_unique<appender>(file); }, 131'072,
                 std::move(ready));
}

sink<record> file_sink(line_file file, on_ready ready) {
  return packed() | detail::append_lines(std::move(file), std::move(ready));
}

connector file_connector() {
  return make_connector("file", file_binding{});
}

} // namespace weir::messaging
