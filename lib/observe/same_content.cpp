#include "lib/observe/same_content.hpp"

#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <ranges>
#include <stdexcept>
#include <vector>

#include "lib/files/descriptor.hpp"

namespace rlbench::observe {
namespace {

constexpr std::array sections_that_do_not_run{".debug",           ".zdebug",           ".symtab",
                                              ".strtab",          ".gnu_debuglink",    ".gdb_index",
                                              ".note.go.buildid", ".note.gnu.build-id"};

class MappedFile {
 public:
  explicit MappedFile(const std::filesystem::path& file) {
    std::error_code failure;
    const auto size = std::filesystem::file_size(file, failure);
    const files::Descriptor opened(failure ? -1 : ::open(file.c_str(), O_RDONLY | O_CLOEXEC));
    if (opened && size == 0) {
      bytes_ = "";
    } else if (const void* start = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, opened.get(), 0);
               start != MAP_FAILED) {
      bytes_.emplace(static_cast<const char*>(start), size);
    }
  }
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  MappedFile(MappedFile&&) = delete;
  MappedFile& operator=(MappedFile&&) = delete;
  ~MappedFile() {
    if (bytes_ && !bytes_->empty()) {
      ::munmap(const_cast<char*>(bytes_->data()), bytes_->size());  // NOLINT(*-const-cast)
    }
  }

  /// Nothing if it cannot be read.
  [[nodiscard]] const std::optional<std::string_view>& bytes() const { return bytes_; }

 private:
  std::optional<std::string_view> bytes_;
};

template <typename Record>
Record record_at(std::string_view bytes, std::size_t offset) {
  Record record{};
  bytes.substr(offset).copy(reinterpret_cast<char*>(&record), sizeof record);
  return record;
}

/// The parts of a file that count: all of it, unless it is a program that lists its sections.
std::vector<std::string_view> parts_of(std::string_view bytes) try {
  const auto header = record_at<Elf64_Ehdr>(bytes, 0);
  if (!bytes.starts_with(ELFMAG) || header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_shnum == 0 ||
      header.e_type == ET_REL) {
    return {bytes};
  }
  const auto section = [&](std::size_t index) {
    return record_at<Elf64_Shdr>(bytes, header.e_shoff + (index * header.e_shentsize));
  };
  const auto names = bytes.substr(section(header.e_shstrndx).sh_offset);
  std::vector parts{bytes.substr(0, offsetof(Elf64_Ehdr, e_shoff)),
                    bytes.substr(header.e_phoff, std::size_t{header.e_phnum} * header.e_phentsize)};
  std::size_t end = header.e_shoff + (std::size_t{header.e_shnum} * header.e_shentsize);
  for (std::size_t index = 0; index < header.e_shnum; ++index) {
    const auto each = section(index);
    if (each.sh_type == SHT_NOBITS) {
      continue;
    }
    end = std::max(end, each.sh_offset + each.sh_size);
    const auto name = names.substr(each.sh_name);
    if (std::ranges::none_of(sections_that_do_not_run,
                             [&](const char* start) { return name.starts_with(start); })) {
      parts.push_back(bytes.substr(each.sh_offset, each.sh_size));
    }
  }
  // A packed program keeps its payload behind the sections.
  parts.push_back(bytes.substr(end));
  return parts;
} catch (const std::out_of_range&) {
  return {bytes};
}

}  // namespace

bool same_bytes(const Sides<std::string_view>& bytes, const Sides<std::string>& names) {
  auto [base, head] = bytes;
  while (base.size() == head.size() && base != head) {
    const auto differs =
        static_cast<std::size_t>(std::ranges::mismatch(base, head).in1 - base.begin());
    const auto start = base.rfind(names.base, differs);
    if (start == std::string_view::npos || start + names.base.size() <= differs ||
        !head.substr(start).starts_with(names.head)) {
      return false;
    }
    base.remove_prefix(start + names.base.size());
    head.remove_prefix(start + names.head.size());
  }
  return base.size() == head.size();
}

bool same_content(const Sides<std::filesystem::path>& files, const Sides<std::string>& names) {
  std::error_code missing;
  const auto base_status = std::filesystem::status(files.base, missing);
  const auto head_status = std::filesystem::status(files.head, missing);
  constexpr auto runnable = std::filesystem::perms::owner_exec;
  if (base_status.type() != head_status.type() ||
      (base_status.permissions() & runnable) != (head_status.permissions() & runnable)) {
    return false;
  }
  if (!is_regular_file(base_status)) {
    return true;
  }
  const MappedFile base(files.base);
  const MappedFile head(files.head);
  const auto& base_bytes = base.bytes();
  const auto& head_bytes = head.bytes();
  return base_bytes && head_bytes &&
         std::ranges::equal(parts_of(*base_bytes), parts_of(*head_bytes),
                            [&](std::string_view one, std::string_view other) {
                              return same_bytes({.base = one, .head = other}, names);
                            });
}

bool is_elf(const std::filesystem::path& file) {
  return MappedFile(file).bytes().value_or("").starts_with(ELFMAG);
}

}  // namespace rlbench::observe
