#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>

namespace boost::hash2 {
class xxh3_128;  // NOLINT(readability-identifier-naming): Boost's name
}

namespace rlbench::rlhf {

/// A 128-bit XXH3 hash. Stored files hold these, so the function may never change.
using Digest = std::array<std::uint8_t, 16>;

/// Hashes bytes that come in parts.
class Hasher {
 public:
  Hasher();
  Hasher(const Hasher&) = delete;
  Hasher& operator=(const Hasher&) = delete;
  Hasher(Hasher&&) = delete;
  Hasher& operator=(Hasher&&) = delete;
  ~Hasher();

  void add(std::string_view bytes);
  [[nodiscard]] Digest digest() const;

 private:
  std::unique_ptr<boost::hash2::xxh3_128> state_;
};

[[nodiscard]] Digest digest_of(std::string_view bytes);

}  // namespace rlbench::rlhf
