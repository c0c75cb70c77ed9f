#include "lib/revision/digest.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <boost/hash2/sha2.hpp>
#include <boost/hash2/xxhash.hpp>
#include <vector>

#include "lib/files/descriptor.hpp"

namespace rlbench::revision {

std::string digest(std::string_view text) {
  boost::hash2::sha2_256 hash;
  hash.update(text.data(), text.size());
  return to_string(hash.result());
}

std::string entry_name(std::string_view key) { return digest(key).substr(0, 16); }

std::optional<std::string> checksum(const std::filesystem::path& file) {
  const files::Descriptor input(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
  boost::hash2::xxhash_64 hash;
  std::vector<char> buffer(65536);
  while (input) {
    const ssize_t count = ::read(input.get(), buffer.data(), buffer.size());
    if (count == 0) {
      return std::to_string(hash.result());
    }
    if (count < 0) {
      break;
    }
    hash.update(buffer.data(), static_cast<std::size_t>(count));
  }
  return std::nullopt;
}

}  // namespace rlbench::revision
