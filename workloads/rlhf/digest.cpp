#include "workloads/rlhf/digest.hpp"

// With the whole library compiled in, programs that use the workloads need not link it.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <bit>

namespace rlbench::rlhf {

struct Hasher::State : XXH3_state_t {};

Hasher::Hasher() : state_(std::make_unique<State>()) { XXH3_128bits_reset(state_.get()); }

Hasher::~Hasher() = default;

void Hasher::add(std::string_view bytes) {
  XXH3_128bits_update(state_.get(), bytes.data(), bytes.size());
}

Digest Hasher::digest() const {
  XXH128_canonical_t high_byte_first{};
  XXH128_canonicalFromHash(&high_byte_first, XXH3_128bits_digest(state_.get()));
  return std::bit_cast<Digest>(high_byte_first);
}

Digest digest_of(std::string_view bytes) {
  Hasher hasher;
  hasher.add(bytes);
  return hasher.digest();
}

}  // namespace rlbench::rlhf
