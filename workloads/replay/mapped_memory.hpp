#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>

namespace rlbench::replay {

/// Owns mapped memory, which starts as zeros. A page takes up room only once it is written.
class MappedMemory {
 public:
  /// Maps `size` bytes of main memory.
  explicit MappedMemory(std::size_t size);

  /// Maps a new file inside `folder`. The file has no name, so it goes with the process however
  /// that ends. Its blocks are reserved now: a full disk throws here, and cannot kill a later
  /// write.
  MappedMemory(std::size_t size, const std::filesystem::path& folder);

  [[nodiscard]] std::byte* data() const { return start_; }

 private:
  struct Unmap {
    std::size_t size;
    void operator()(void* mapping) const;
  };

  std::unique_ptr<void, Unmap> mapping_;
  std::byte* start_ = nullptr;
};

}  // namespace rlbench::replay
