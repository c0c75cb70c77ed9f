#include "lib/cache/size.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <charconv>
#include <memory>
#include <string>
#include <system_error>

#include "lib/text/text.hpp"

namespace rlbench::cache {

namespace fs = std::filesystem;

std::optional<std::uintmax_t> parse_size(std::string_view text) {
  double bytes = 0;
  const char* const end = std::to_address(text.end());
  const auto [rest, failure] =
      std::from_chars(std::to_address(text.begin()), end, bytes, std::chars_format::fixed);
  const auto unit = text::upper(text::replaced({rest, end}, " ", ""));
  for (const std::string prefix : {"", "K", "M", "G", "T"}) {
    if (unit == prefix || unit == prefix + "B" || unit == prefix + "IB") {
      const bool valid = failure == std::errc() && bytes >= 0 && bytes < 1e19;
      return valid ? std::optional(static_cast<std::uintmax_t>(bytes)) : std::nullopt;
    }
    bytes *= 1024;
  }
  return std::nullopt;
}

std::uintmax_t disk_bytes(const fs::path& folder) {
  std::uintmax_t bytes = 0;
  std::error_code ignored;
  for (fs::recursive_directory_iterator
           item(folder, fs::directory_options::skip_permission_denied, ignored),
       end;
       item != end; item.increment(ignored)) {
    if (struct stat status{}; ::lstat(item->path().c_str(), &status) == 0) {
      const std::uintmax_t links = S_ISDIR(status.st_mode) ? 1 : status.st_nlink;
      bytes +=
          static_cast<std::uintmax_t>(status.st_blocks) * 512 / std::max<std::uintmax_t>(links, 1);
    }
  }
  return bytes;
}

}  // namespace rlbench::cache
