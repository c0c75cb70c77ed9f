#include "lib/files/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "lib/error/error.hpp"
#include "lib/files/descriptor.hpp"

namespace rlbench::files {
namespace {

namespace fs = std::filesystem;

bool write_all(const Descriptor& output, std::string_view content) {
  while (output && !content.empty()) {
    const ssize_t count = ::write(output.get(), content.data(), content.size());
    if (count >= 0) {
      content.remove_prefix(static_cast<std::size_t>(count));
    } else if (errno != EINTR) {
      return false;
    }
  }
  return static_cast<bool>(output);
}

}  // namespace

int read_pieces(const fs::path& file, const std::function<void(std::string_view)>& take) {
  const Descriptor input(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
  if (!input) {
    return errno;
  }
  std::array<char, 65536> buffer;  // NOLINT(*-init-variables,*-member-init): read() fills it
  while (const ssize_t count = ::read(input.get(), buffer.data(), buffer.size())) {
    if (count < 0) {
      return errno;
    }
    take({buffer.data(), static_cast<std::size_t>(count)});
  }
  return 0;
}

std::string read(const fs::path& file) {
  std::string content;
  if (const int failure = read_pieces(file, [&](std::string_view piece) { content += piece; })) {
    throw os_error(fmt::format("read '{}'", file.string()), failure);
  }
  return content;
}

std::optional<std::string> try_read(const fs::path& file) {
  std::string content;
  const int failure = read_pieces(file, [&](std::string_view piece) { content += piece; });
  return failure == 0 ? std::optional(std::move(content)) : std::nullopt;
}

void write_atomically(const fs::path& file, std::string_view content) {
  const auto action = fmt::format("write '{}'", file.string());
  std::error_code missing;
  if (fs::is_other(fs::status(file, missing))) {
    const Descriptor output(::open(file.c_str(), O_WRONLY | O_CLOEXEC));
    if (!write_all(output, content)) {
      throw os_error(action);
    }
    return;
  }
  const auto resolved = fs::canonical(file, missing);
  const auto& target = missing ? file : resolved;
  const auto draft = fmt::format("{}.{}.tmp", target.string(), ::getpid());
  const Descriptor output(::open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!write_all(output, content) || ::fsync(output.get()) != 0 ||
      std::rename(draft.c_str(), target.c_str()) != 0) {
    const int cause = errno;
    ::unlink(draft.c_str());
    throw os_error(action, cause);
  }
}

void make_directories(const fs::path& directory) {
  std::error_code failure;
  fs::create_directories(directory, failure);
  if (failure) {
    throw os_error(fmt::format("create the folder '{}'", directory.string()), failure.value());
  }
  if (::access(directory.c_str(), W_OK) != 0) {
    const int cause = errno;
    throw os_error(fmt::format("write in '{}'", directory.string()), cause);
  }
}

void prepare_to_write(const fs::path& file) {
  std::error_code missing;
  const auto status = fs::status(file, missing);
  if (fs::is_directory(status) || !file.has_filename()) {
    throw os_error(fmt::format("write '{}'", file.string()), EISDIR);
  }
  if (!fs::is_other(status)) {
    make_directories(fs::absolute(file).parent_path());
  }
}

TemporaryDirectory::TemporaryDirectory(const fs::path& parent) {
  make_directories(parent);
  const auto action = fmt::format("create a folder in '{}'", parent.string());
  auto pattern = (parent / "rlbench-XXXXXX").string();
  if (::mkdtemp(pattern.data()) == nullptr) {
    throw os_error(action);
  }
  path_ = pattern;
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace rlbench::files
