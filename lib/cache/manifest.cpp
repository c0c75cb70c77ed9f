#include "lib/cache/manifest.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <boost/hash2/xxhash.hpp>
#include <ctime>
#include <optional>
#include <string>
#include <system_error>
#include <unordered_set>
#include <vector>

#include "lib/cache/lease.hpp"
#include "lib/files/files.hpp"
#include "lib/text/text.hpp"

namespace rlbench::cache {
namespace {

namespace fs = std::filesystem;

// The manifest is four fields to a file (path, shape, times, content), each ended by a zero byte,
// and then this, which a truncated one lacks.
constexpr std::string_view last_field = "end of manifest 1";
constexpr std::size_t fields_per_file = 4;
constexpr std::string_view unsettled = "unsettled";

struct Status {
  /// Its type, whether it may be run, and its size.
  std::string shape;
  std::string times;
};

std::optional<Status> status_of(const fs::path& file) {
  struct stat status{};
  if (::lstat(file.c_str(), &status) != 0) {
    return std::nullopt;
  }
  // A file written within the last tick of the file system's clock can change and keep its times.
  constexpr double tick_seconds = 0.02;
  timespec now{};
  ::clock_gettime(CLOCK_REALTIME, &now);
  const double age = static_cast<double>(now.tv_sec - status.st_ctim.tv_sec) +
                     (1e-9 * static_cast<double>(now.tv_nsec - status.st_ctim.tv_nsec));
  return Status{
      .shape = fmt::format("{:o} {}", status.st_mode & mode_t{S_IFMT | S_IXUSR},
                           S_ISREG(status.st_mode) ? status.st_size : 0),
      .times = age < tick_seconds
                   ? std::string(unsettled)
                   : fmt::format("{}.{} {}.{}", status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                                 status.st_ctim.tv_sec, status.st_ctim.tv_nsec)};
}

std::string content_of(const fs::path& file) {
  std::error_code ignored;
  const auto status = fs::symlink_status(file, ignored);
  if (fs::is_symlink(status)) {
    return "to " + fs::read_symlink(file, ignored).string();
  }
  if (!fs::is_regular_file(status)) {
    return "none";
  }
  boost::hash2::xxhash_64 hash;
  const int failure = files::read_pieces(
      file, [&](std::string_view piece) { hash.update(piece.data(), piece.size()); });
  return failure == 0 ? std::to_string(hash.result()) : "unreadable";
}

void save(const fs::path& entry, const std::vector<std::string>& fields) {
  std::string text;
  for (const auto& field : fields) {
    text += field + '\0';
  }
  files::write_atomically(entry / completion_mark, text);
}

}  // namespace

void write_manifest(const fs::path& entry, std::span<const std::string_view> folders) {
  std::vector<std::string> fields;
  const auto add = [&](const fs::path& file) {
    if (const auto status = status_of(file)) {
      fields.insert(fields.end(), {file.lexically_relative(entry).string(), status->shape,
                                   status->times, content_of(file)});
    }
  };
  for (const auto folder : folders) {
    files::make_directories(entry / folder);
    add(entry / folder);
    for (const auto& item : fs::recursive_directory_iterator(
             entry / folder, fs::directory_options::skip_permission_denied)) {
      add(item.path());
    }
  }
  fields.emplace_back(last_field);
  save(entry, fields);
}

bool restore_manifest(const fs::path& entry, std::span<const std::string_view> folders) {
  auto fields = text::split(files::try_read(entry / completion_mark).value_or(""), '\0');
  if (fields.size() % fields_per_file != 1 || fields.back() != last_field) {
    return false;
  }
  bool outdated = false;
  std::unordered_set<std::string> listed;
  for (std::size_t first = 0; first + 1 < fields.size(); first += fields_per_file) {
    const auto file = entry / fields[first];
    listed.insert(file.string());
    const auto status = status_of(file);
    if (!status || status->shape != fields[first + 1]) {
      return false;
    }
    auto& times = fields[first + 2];
    if (status->times != times || times == unsettled) {
      if (content_of(file) != fields[first + 3]) {
        return false;
      }
      outdated = true;
      times = status->times;
    }
  }
  if (outdated) {
    save(entry, fields);
  }
  std::vector<fs::path> added;
  for (const auto folder : folders) {
    for (fs::recursive_directory_iterator
             item(entry / folder, fs::directory_options::skip_permission_denied),
         end;
         item != end; ++item) {
      if (!listed.contains(item->path().string())) {
        added.push_back(item->path());
        item.disable_recursion_pending();
      }
    }
  }
  return std::ranges::all_of(added, remove_folder);
}

}  // namespace rlbench::cache
