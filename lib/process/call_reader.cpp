#include "lib/process/call_reader.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/un.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <filesystem>

#include "lib/files/descriptor.hpp"
#include "lib/text/text.hpp"

namespace rlbench::process {
namespace {

constexpr std::string_view import_mark = "/rlbench-import/";
constexpr std::string_view search_mark = "/rlbench-search/";

/// Copies as much as is mapped from a thread's memory. Returns false if the kernel refuses.
bool copy_from(pid_t thread, std::uint64_t address, void* target, std::size_t size) {
  const iovec local{.iov_base = target, .iov_len = size};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the address is another process's
  const iovec remote{.iov_base = reinterpret_cast<void*>(address), .iov_len = size};
  return ::process_vm_readv(thread, &local, 1, &remote, 1, 0) >= 0 || errno == EFAULT ||
         errno == ESRCH;
}

std::optional<std::string> text_in(pid_t thread, std::uint64_t address) {
  std::array<char, PATH_MAX + 1> text{};
  return copy_from(thread, address, text.data(), PATH_MAX) ? std::optional<std::string>(text.data())
                                                           : std::nullopt;
}

std::string target_of(const std::string& link) {
  std::array<char, PATH_MAX + 1> text{};
  return ::readlink(link.c_str(), text.data(), PATH_MAX) < 0 ? "" : text.data();
}

/// A path by which this process finds what `path` is to the thread.
std::string from_outside(pid_t thread, int folder, const std::string& path) {
  for (const std::string_view own : {"/proc/self/", "/proc/thread-self/"}) {
    if (path.starts_with(own)) {
      return fmt::format("/proc/{}/{}", thread, path.substr(own.size()));
    }
  }
  if (path.starts_with('/')) {
    return path;
  }
  const auto start = folder == AT_FDCWD ? fmt::format("/proc/{}/cwd", thread)
                                        : fmt::format("/proc/{}/fd/{}", thread, folder);
  return path.empty() ? start : start + '/' + path;
}

/// Returns an empty text if there is nothing at the path.
std::string real_path(const std::string& path, int flags = 0) {
  const files::Descriptor opened(::open(path.c_str(), O_PATH | O_CLOEXEC | flags));
  return opened ? target_of(fmt::format("/proc/self/fd/{}", opened.get())) : "";
}

/// The real path of the nearest folder that exists, followed by the rest.
std::string missing_path(const std::filesystem::path& path) {
  for (auto folder = path.parent_path(); folder.has_relative_path();
       folder = folder.parent_path()) {
    if (const auto real = real_path(folder); !real.empty()) {
      return (real / path.lexically_relative(folder)).lexically_normal();
    }
  }
  return path.lexically_normal();
}

bool is_device(const std::string& path) {
  return path.starts_with("/dev/") && !path.starts_with("/dev/shm/");
}

/// Whether the path is of the kernel's own making, or is a pipe or a socket.
bool is_no_file(const std::string& path) {
  return !path.starts_with('/') || path.starts_with("/proc/") || path.starts_with("/sys/") ||
         is_device(path);
}

/// Nothing if the address leads to no other program.
std::optional<std::string> socket_path(pid_t thread, const seccomp_data& call) {
  sockaddr_un address{.sun_family = AF_INET};
  copy_from(thread, call.args[1], &address,
            std::min<std::size_t>(call.args[2], sizeof address - 1));
  const std::string path = address.sun_family == AF_UNIX ? std::data(address.sun_path) : "";
  if (path.empty()) {
    return address.sun_family == AF_UNSPEC ? std::nullopt : std::optional(path);
  }
  const auto real = real_path(from_outside(thread, AT_FDCWD, path));
  return real.empty() ? std::nullopt : std::optional(real);
}

}  // namespace

void CallReader::read(pid_t thread, const seccomp_data& call) {
  if (!is_native_call(call.arch, call.nr)) {
    log_->add({.path = "ran a program for another architecture", .use = Use::unknown});
    return;
  }
  auto& state = threads_[thread];
  if (std::exchange(state.is_new, false)) {
    note_program(thread, state);
  }
  for (const auto& entry : traced_calls()) {
    if (entry.number == call.nr) {
      read_entry(thread, call, entry, state);
    }
  }
}

/// The kernel itself opens the interpreter of a script, so no call names it.
void CallReader::note_program(pid_t thread, ThreadState& state) {
  const std::filesystem::path program = target_of(fmt::format("/proc/{}/exe", thread));
  const auto name = program.filename().string();
  state.searches = name == "git" || name.starts_with("python") || name.starts_with("pypy");
  static const auto own = target_of("/proc/self/exe");
  if (program != own) {
    add_resolved({.path = program, .use = Use::run, .thread = thread});
  }
}

void CallReader::read_entry(pid_t thread, const seccomp_data& call, const TracedCall& entry,
                            ThreadState& state) {
  const auto argument = [&](int position) {
    return std::span(call.args)[static_cast<std::size_t>(position)];
  };
  Access access{.use = entry.use, .thread = thread};
  if (entry.folder == no_argument && entry.path == no_argument) {
    std::optional<std::string> path = entry.use == Use::unknown ? "changed its mounts" : "";
    if (path = entry.use == Use::connect ? socket_path(thread, call) : path; path) {
      access.path = *path;
      log_->add(access);
    }
    return;
  }
  const auto path = entry.path == no_argument ? "" : text_in(thread, argument(entry.path));
  if (!path) {
    log_->add({.path = "ran a program whose memory rlbench may not read", .use = Use::unknown});
    return;
  }
  if (path->starts_with(import_mark) || path->starts_with(search_mark)) {
    const auto importer = text::to_number<pid_t>(path->substr(import_mark.size()));
    state.next = {.importer = importer.value_or(0), .searches = !importer};
    state.searches = false;
    return;
  }
  if ((path->empty() && entry.use == Use::test) || is_device(*path)) {
    return;  // It means a device, or a file that it has opened.
  }
  access.path = from_outside(
      thread, entry.folder == no_argument ? AT_FDCWD : static_cast<int>(argument(entry.folder)),
      *path);
  if (entry.flags != no_argument) {
    std::uint64_t flags = argument(entry.flags);
    if (entry.number == openat2_call) {
      copy_from(thread, flags, &flags, sizeof flags);
    }
    read_open(std::move(access), flags, state);
    return;
  }
  if (entry.use == Use::list) {
    access.use = state.searches || state.latest.searches ? Use::search : Use::list;
    access.importer = state.latest.importer;
  }
  state.is_new = entry.use == Use::run;
  add_resolved(std::move(access));
}

void CallReader::read_open(Access access, std::uint64_t flags, ThreadState& state) {
  state.latest = std::exchange(state.next, {});
  access.importer = state.latest.importer;
  const auto has = [&](unsigned flag) { return (flags & flag) != 0; };
  const auto add_as = [&](Use use) {
    access.use = use;
    add_resolved(access);
  };
  if (has(O_DIRECTORY | O_PATH)) {
    add_as(Use::test);
    return;
  }
  if (has(O_WRONLY | O_RDWR) && !has(O_APPEND)) {
    add_as(Use::write);
  }
  if (!has(O_WRONLY)) {
    add_as(Use::read);
  }
}

void CallReader::add_resolved(Access access) {
  auto real = real_path(access.path, access.use == Use::test ? O_NOFOLLOW : 0);
  access.existed = !real.empty();
  access.path = access.existed ? std::move(real) : text::trimmed(missing_path(access.path), "/");
  if (!is_no_file(access.path)) {
    log_->add(access);
  }
}

}  // namespace rlbench::process
