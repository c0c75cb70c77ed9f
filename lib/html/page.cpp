// Users' words reach the page only inside its JSON, and its script only ever makes text nodes of
// them. Should that fail, the policy lets no other script or style run, and nothing load.

#include "lib/html/page.hpp"

#include <fmt/format.h>

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <boost/hash2/sha2.hpp>

#include "lib/html/data.hpp"

namespace rlbench::html {
namespace {

constexpr std::string_view skeleton =
#include "page.html.inc"
    ;

constexpr std::string_view style =
#include "page.css.inc"
    ;

// Each uses only those before it.
constexpr std::string_view script =
#include "elements.js.inc"
//
#include "scale.js.inc"
//
#include "plots.js.inc"
//
#include "flame.js.inc"
//
#include "details.js.inc"
//
#include "list.js.inc"
//
#include "page.js.inc"
    ;

/// How a Content-Security-Policy names an inline script or style.
std::string hash_of(std::string_view text) {
  namespace iterators = boost::archive::iterators;
  using Base64 =
      iterators::base64_from_binary<iterators::transform_width<const unsigned char*, 6, 8>>;
  boost::hash2::sha2_256 hash;
  hash.update(text.data(), text.size());
  const auto digest = hash.result();
  return fmt::format("sha256-{}=", std::string(Base64(digest.begin()), Base64(digest.end())));
}

/// No '<' is left to end the element or start a comment.
std::string for_script_element(std::string_view json) {
  std::string text;
  for (const char& letter : json) {
    text += letter == '<' ? "\\u003c" : std::string_view(&letter, 1);
  }
  return text;
}

}  // namespace

std::string page(std::span<const report::Run> runs, std::string_view title) {
  return fmt::format(fmt::runtime(skeleton), fmt::arg("outcome", worst_outcome(runs).text),
                     fmt::arg("style", style), fmt::arg("style_hash", hash_of(style)),
                     fmt::arg("script", script), fmt::arg("script_hash", hash_of(script)),
                     fmt::arg("data", for_script_element(data_json(runs, title))));
}

}  // namespace rlbench::html
