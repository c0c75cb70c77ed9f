#include "lib/git/mirror.hpp"

#include <fmt/format.h>

#include "lib/error/error.hpp"
#include "lib/git/submodule.hpp"

namespace rlbench::git {
namespace {

/// The token stays in the environment: it is in no file, URL or command line. An empty value
/// clears a list, so that it wins over the one that actions/checkout left.
Git with_token(const Git& git, const Host& host) {
  const auto helper = fmt::format("credential.{}.helper", host.server_url);
  return git.with("RLBENCH_GIT_TOKEN", host.token)
      .configured(fmt::format("http.{}/.extraheader", host.server_url), "")
      .configured(helper, "")
      .configured(
          helper,
          R"(!f() { printf 'username=x-access-token\npassword=%s\n' "$RLBENCH_GIT_TOKEN"; }; f)");
}

}  // namespace

Mirror::Mirror(const cache::Cache& cache, const std::optional<Git>& checkout, const Host& host)
    : scratch_(cache.root() / cache::part::scratch),
      git_(scratch_.path() / "git", scratch_.path()) {
  const auto ask = [&](const Git::Arguments& arguments) {
    return checkout ? checkout->query(arguments) : std::nullopt;
  };
  git_.run({"init", "--quiet", "--template=",
            "--object-format=" + ask({"rev-parse", "--show-object-format"}).value_or("sha1")});
  // From there, a relative URL means what it does to the user.
  git_ = checkout ? with_access(git_.in(checkout->work_tree()), *checkout)
                  : git_.in(std::filesystem::current_path());
  if (host.server_url.starts_with("http") && !host.token.empty()) {
    git_ = with_token(git_, host);
  }
  for (const auto& [name, url] :
       {std::pair{"origin", ask({"config", "remote.origin.url"}).value_or("")},
        std::pair{"host", host.clone_url}}) {
    if (!url.empty()) {
      git_ = git_.configured(fmt::format("remote.{}.url", name), url);
      remotes_.emplace_back(name);
    }
  }
  if (remotes_.empty()) {
    throw Error("there is no server to reach: this folder is not in a clone that has an 'origin'",
                "run rlbench in a clone; in GitHub Actions, after actions/checkout");
  }
}

std::optional<Git> nearby_checkout() {
  const auto git = Git::find(std::filesystem::current_path(), process::current_environment());
  return git ? std::optional(*git) : std::nullopt;
}

}  // namespace rlbench::git
