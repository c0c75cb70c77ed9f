#include "workloads/rlhf/digest.hpp"

#include <algorithm>
#include <boost/hash2/xxh3.hpp>

namespace rlbench::rlhf {

Hasher::Hasher() : state_(std::make_unique<boost::hash2::xxh3_128>()) {}

Hasher::~Hasher() = default;

void Hasher::add(std::string_view bytes) { state_->update(bytes.data(), bytes.size()); }

Digest Hasher::digest() const {
  auto state = *state_;  // Taking the result changes it.
  Digest result{};
  std::ranges::copy(state.result(), result.begin());
  return result;
}

Digest digest_of(std::string_view bytes) {
  Hasher hasher;
  hasher.add(bytes);
  return hasher.digest();
}

}  // namespace rlbench::rlhf
