#include "lib/git/commit_info.hpp"

#include <algorithm>
#include <sstream>

#include "lib/text/text.hpp"

namespace rlbench::git {

std::optional<CommitInfo> commit_info(const Git& git, const std::string& name) {
  const auto text = git.with("GIT_NO_LAZY_FETCH", "1")
                        .query({"log", "-1", "--format=%H%n%cI%n%an%n%ae%n%cn%n%ce%n%B",
                                "--end-of-options", name + "^{commit}", "--"});
  if (!text || text->empty()) {
    return std::nullopt;
  }
  CommitInfo info;
  std::istringstream lines(*text);
  for (auto* field : {&info.id, &info.time, &info.author.name, &info.author.email,
                      &info.committer.name, &info.committer.email}) {
    std::getline(lines, *field);
  }
  std::getline(lines, info.message, '\0');
  info.message.erase(info.message.find_last_not_of('\n') + 1);
  return info;
}

std::string web_url(const std::string& remote_url) {
  auto url = text::trimmed(text::without_credentials(remote_url), "/");
  if (url.ends_with(".git")) {
    url.resize(url.size() - 4);
  }
  if (url.starts_with("https://") || url.starts_with("http://")) {
    return url;
  }
  if (url.starts_with("ssh://")) {
    const auto path = std::min(url.find('/', 6), url.size());
    return "https://" + url.substr(6, std::min(url.find(':', 6), path) - 6) + url.substr(path);
  }
  // user@host:path
  const auto colon = url.find(':');
  if (url.contains("://") || colon == std::string::npos || url.find('/') < colon) {
    return {};
  }
  const auto host = url.substr(0, colon);
  return "https://" + host.substr(host.find('@') + 1) + "/" + url.substr(colon + 1);
}

}  // namespace rlbench::git
