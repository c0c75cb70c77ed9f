#include "lib/text/digest.hpp"

#include <boost/hash2/sha2.hpp>

namespace rlbench::text {

std::string digest(std::string_view text) {
  boost::hash2::sha2_256 hash;
  hash.update(text.data(), text.size());
  return to_string(hash.result());
}

}  // namespace rlbench::text
