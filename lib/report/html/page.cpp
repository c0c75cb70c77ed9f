// Users' words reach the page only inside its JSON, and its script only ever makes text nodes of
// them. Should that fail, the policy lets no other script or style run, and nothing load.

#include "lib/report/html/page.hpp"

#include <fmt/format.h>

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <boost/hash2/sha2.hpp>

#include "lib/report/html/data.hpp"
#include "lib/text/embedded.hpp"
#include "lib/text/text.hpp"

namespace rlbench::report::html {
namespace {

std::string_view part(const std::string& name) {
  return text::embedded_files().at("lib/report/html/" + name);
}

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

}  // namespace

std::string page(std::span<const model::Run> runs, std::string_view title) {
  const auto style = part("page.css");
  std::string script;
  // Each uses only those before it.
  for (const std::string name :
       {"elements", "scale", "plots", "flame", "details", "list", "page"}) {
    script += part(name + ".js");
  }
  // No '<' is left to end the element or start a comment.
  const auto data = text::replaced(data_json(runs, title), "<", "\\u003c");
  return fmt::format(fmt::runtime(part("page.html")), fmt::arg("outcome", worst_outcome(runs).text),
                     fmt::arg("style", style), fmt::arg("style_hash", hash_of(style)),
                     fmt::arg("script", script), fmt::arg("script_hash", hash_of(script)),
                     fmt::arg("data", data));
}

}  // namespace rlbench::report::html
