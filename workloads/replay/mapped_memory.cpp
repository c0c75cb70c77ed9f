#include "workloads/replay/mapped_memory.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <string>

#include "lib/error/error.hpp"
#include "lib/files/descriptor.hpp"

namespace rlbench::replay {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20U;

void reserve(const files::Descriptor& file, std::size_t size, const std::string& action) {
  // Asked for too much, some file systems fill up before they refuse, and other programs fail.
  struct statvfs disk{};
  if (::fstatvfs(file.get(), &disk) == 0 && disk.f_blocks > 0 &&
      size > disk.f_bavail * disk.f_frsize) {
    throw Error(
        fmt::format("cannot {}: the disk has {} bytes free", action, disk.f_bavail * disk.f_frsize),
        "lower the capacity, free some space or choose another folder");
  }
  int failure = EINTR;
  while (failure == EINTR) {
    failure = ::posix_fallocate(file.get(), 0, static_cast<off_t>(size));
  }
  if (failure != 0) {
    throw os_error(action, failure);
  }
}

}  // namespace

void MappedMemory::Unmap::operator()(void* mapping) const { ::munmap(mapping, size); }

MappedMemory::MappedMemory(std::size_t size) {
  const bool large = size >= huge_page;
  std::size_t mapped = size + (large ? huge_page : 1);
  void* start = ::mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) {
    throw Error(fmt::format("cannot allocate {} bytes of memory", size),
                "lower the capacity, or use memory-mapped storage");
  }
  mapping_ = {start, Unmap{.size = mapped}};
  if (large) {
    // Sampling reads at random, and with small pages nearly every read would miss the TLB.
    std::align(huge_page, size, start, mapped);
    ::madvise(start, size, MADV_HUGEPAGE);
  }
  start_ = static_cast<std::byte*>(start);
}

MappedMemory::MappedMemory(std::size_t size, const std::filesystem::path& folder) {
  const auto action = fmt::format("store {} bytes in '{}'", size, folder.string());
  const std::size_t mapped = std::max(size, std::size_t{1});
  auto name = (folder / "replay-XXXXXX").string();
  const files::Descriptor file(::mkostemp(name.data(), O_CLOEXEC));
  if (!file || ::unlink(name.c_str()) != 0) {
    throw os_error(action);
  }
  reserve(file, mapped, action);
  void* const start = ::mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (start == MAP_FAILED) {
    throw os_error(action);
  }
  mapping_ = {start, Unmap{.size = mapped}};
  start_ = static_cast<std::byte*>(start);
}

}  // namespace rlbench::replay
