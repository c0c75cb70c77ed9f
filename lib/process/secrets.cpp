#include "lib/process/secrets.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "lib/text/text.hpp"

namespace rlbench::process {
namespace {

constexpr std::string_view mask = "***";
// A shorter value would be found in ordinary words and numbers.
constexpr std::size_t shortest_secret = 6;

/// These are how CI systems pass git an authorization header.
bool is_git_setting(const std::string& name) {
  return name.starts_with("GIT_CONFIG_VALUE_") || name.starts_with("GIT_CONFIG_KEY_") ||
         name == "GIT_CONFIG_COUNT" || name == "GIT_CONFIG_PARAMETERS";
}

bool is_secret(std::string_view given_name, std::string_view value) {
  // TOKEN must end a word: TOKENIZERS_PARALLELISM changes how a benchmark runs.
  static constexpr std::array parts{"TOKEN_",       "SECRET",   "PASSWORD",  "PASSPHRASE",
                                    "_PASSWD_",     "_API_KEY", "_APIKEY_",  "_ACCESS_KEY",
                                    "_PRIVATE_KEY", "_PAT_",    "CREDENTIAL"};
  static constexpr std::array ends{"_KEY_", "_PASS_", "_PWD_", "_AUTH_", "_SIG_", "_SIGNATURE_"};
  const auto name = "_" + text::upper(text::replaced(given_name, "-", "_")) + "_";
  // A language model's setting, such as EOS_TOKEN_ID=2.
  if (name == "_PWD_" || (name.contains("TOKEN_") && value.size() <= 6 &&
                          value.find_first_not_of("-0123456789") == std::string::npos)) {
    return false;
  }
  return std::ranges::any_of(parts, [&](const char* part) { return name.contains(part); }) ||
         std::ranges::any_of(ends, [&](const char* end) { return name.ends_with(end); });
}

/// The credentials in the URLs of `text`, in order: passwords, lone user names, which are often
/// tokens, and the values of secret parameters.
std::vector<std::string_view> credentials_in(std::string_view text) {
  std::vector<std::string_view> found;
  for (auto address : text::addresses_in(text)) {
    const auto user = address.substr(0, address.rfind('@'));
    const auto name_end = user.find_first_of(":/?");
    if (user.size() < address.size() &&
        (name_end == std::string_view::npos || user[name_end] == ':')) {
      found.push_back(user.substr(name_end + 1));
      address.remove_prefix(user.size());
    }
    for (auto start = address.find('?'); start != std::string_view::npos;
         start = address.find('&')) {
      address.remove_prefix(start + 1);
      const auto parameter = address.substr(0, address.find('&'));
      if (const auto equals = parameter.find('=');
          equals != std::string_view::npos &&
          is_secret(parameter.substr(0, equals), parameter.substr(equals + 1))) {
        found.push_back(parameter.substr(equals + 1));
      }
    }
  }
  return found;
}

}  // namespace

Environment without_secrets(Environment environment, std::span<const std::string> passed) {
  std::erase_if(environment, [&](const auto& entry) {
    const auto& [name, value] = entry;
    return (is_git_setting(name) || is_secret(name, value)) && !std::ranges::contains(passed, name);
  });
  return environment;
}

Environment with_installer_secrets(Environment environment) {
  for (const auto& [name, value] : current_environment()) {
    if (name.starts_with("CONDA_") || name.starts_with("MAMBA_") || name.starts_with("PIP_") ||
        name.starts_with("UV_INDEX_")) {
      environment.emplace(name, value);
    }
  }
  return environment;
}

std::string withheld_note(std::span<const std::string> passed) {
  std::vector<std::string> names;
  for (const auto& [name, value] : current_environment()) {
    if (is_secret(name, value) && !std::ranges::contains(passed, name)) {
      names.push_back(name);
    }
  }
  return names.empty() ? ""
                       : fmt::format(
                             "it did not get the variables {}, which look secret; list "
                             "any that it needs in the suite's `pass_env`",
                             fmt::join(names, ", "));
}

Masker::Masker(const Environment& environment) {
  for (const auto& [name, value] : environment) {
    auto found = credentials_in(value);
    if (is_secret(name, value)) {
      found.push_back(value);
    }
    for (const auto secret : found) {
      for (const auto& form : {std::string(secret), text::percent_decoded(secret)}) {
        // Each line of a key by itself, since output is cut and quoted by lines.
        secrets_.append_range(text::split(text::replaced(form, "\r", ""), '\n'));
      }
    }
  }
  std::erase_if(secrets_, [](const std::string& each) { return each.size() < shortest_secret; });
  // One secret may hold another.
  std::ranges::sort(secrets_, std::greater{}, &std::string::size);
}

std::string Masker::operator()(std::string_view text) const {
  std::string result;
  const auto* copied = text.begin();
  for (const auto credential : credentials_in(text)) {
    result.append(copied, credential.begin()).append(mask);
    copied = credential.end();
  }
  result.append(copied, text.end());
  for (const auto& secret : secrets_) {
    result = text::replaced(result, secret, mask);
  }
  return result;
}

std::string MaskedStream::add(std::string_view piece) {
  // No secret spans lines. A line without end is cut at a blank, which few secrets hold.
  constexpr std::size_t longest_line = std::size_t{1} << 20U;
  const auto in_piece = piece.find_last_of("\r\n");
  auto end = in_piece == std::string_view::npos ? 0 : held_.size() + in_piece + 1;
  held_ += piece;
  if (held_.size() - end > longest_line) {
    const auto blank = held_.find_last_of(" \t");
    end = blank != std::string::npos && blank >= end ? blank + 1 : held_.size();
  }
  auto masked = mask_(std::string_view(held_).substr(0, end));
  held_.erase(0, end);
  return masked;
}

std::string MaskedStream::finish() { return mask_(std::exchange(held_, {})); }

}  // namespace rlbench::process
