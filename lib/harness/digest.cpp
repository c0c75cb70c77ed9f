#include <rlbench/harness.hpp>

namespace rlbench {

// 64-bit FNV-1a. Digests are compared across revisions, so the function may never change.
std::uint64_t digest(std::span<const std::byte> bytes, std::uint64_t previous) {
  constexpr std::uint64_t offset_basis = 0xcbf29ce484222325;
  constexpr std::uint64_t prime = 0x100000001b3;
  std::uint64_t hash = previous == 0 ? offset_basis : previous;
  for (const std::byte byte : bytes) {
    hash = (hash ^ std::to_integer<std::uint64_t>(byte)) * prime;
  }
  return hash;
}

}  // namespace rlbench
