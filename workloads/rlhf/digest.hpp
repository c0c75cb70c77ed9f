#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>

namespace rlbench::rlhf {

/// A 128-bit XXH3 hash. Stored files hold these, so the function may never change.
using Digest = std::array<std::uint8_t, 16>;

/// Hashes bytes that come in parts. The digest does not depend on where they are split.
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
  struct State;
  std::unique_ptr<State> state_;
};

[[nodiscard]] Digest digest_of(std::string_view bytes);

}  // namespace rlbench::rlhf
