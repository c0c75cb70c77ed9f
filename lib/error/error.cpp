#include "lib/error/error.hpp"

#include <fmt/format.h>

#include <system_error>

namespace rlbench {
namespace {

const char* hint_for(int code) {
  switch (code) {
    case ENOSPC:
    case EDQUOT:
      return "free some disk space ('rlbench cache clear' may help) and run again";
    case EFBIG:
      return "raise the file size limit (ulimit -f) and run again";
    case EACCES:
    case EPERM:
    case EROFS:
      return "check its permissions, or choose another place";
    case ENOENT:
    case ENOTDIR:
    case EISDIR:
      return "check the path";
    case EMFILE:
      return "raise the limit on open files (ulimit -n) and run again";
    case EAGAIN:
      return "end some processes, or raise the limit on them (ulimit -u), and run again";
    case ENOMEM:
      return "free some memory, or raise the limit on it (ulimit -v), and run again";
    default:
      return "";
  }
}

}  // namespace

Error::Error(const std::string& message, const std::string& hint)
    : std::runtime_error(message), hint_(hint) {}

Error os_error(std::string_view action, int code) {
  return Error(fmt::format("cannot {}: {}", action, std::generic_category().message(code)),
               hint_for(code));
}

}  // namespace rlbench
