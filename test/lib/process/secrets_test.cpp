#include "lib/process/secrets.hpp"

#include <rapidcheck.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

namespace rlbench::process {

TEST_CASE("the usual names of secrets are withheld, unless they are passed") {
  const std::string name = GENERATE("OPENAI_KEY", "DB_PASS", "MYSQL_PWD", "NPM_CONFIG__AUTH",
                                    "GPG_PASSPHRASE", "hf_token");
  const Environment all{{name, "made-up"}, {"PWD", "/"}, {"SSH_AUTH_SOCK", "s"}, {"KEYMAP", "us"}};
  CHECK(without_secrets(all).size() == 3);
  CHECK(without_secrets(all, std::vector{name}) == all);
}

TEST_CASE("credentials in URLs and the values of secret variables are masked") {
  const Masker mask({{"DB_PASS", "made-up"},
                     {"DEPLOY_KEY", "first line\nsecond line"},
                     {"SORT_KEY", "name"},
                     {"DATABASE_URL", "postgres://app:in/the@url@db/x"}});
  CHECK(mask("cannot reach redis://:a@b@host:1/0, sorry") ==
        "cannot reach redis://:***@host:1/0, sorry");
  CHECK(mask("https://ghp_1@host/a https://host/@scope?page=2&api_key=k&sig=s") ==
        "https://***@host/a https://host/@scope?page=2&api_key=***&sig=***");
  CHECK(mask("name: made-up, second line, in/the@url") == "name: ***, ***, ***");
}

TEST_CASE("a secret is masked in its percent-decoded form too") {
  const Masker mask(
      {{"DATABASE_URL", "postgres://app:made%40up-222@db/x"}, {"A_KEY", "100%25sure%"}});
  CHECK(mask("made@up-222 made%40up-222 100%sure%") == "*** *** ***");
}

TEST_CASE("a stream is masked wherever its pieces end") {
  CHECK(rc::check([] {
    std::string_view rest = "+ login made-up\nhttps://a:other@host\rlast made-up";
    MaskedStream stream(Masker(Environment{{"DB_PASS", "made-up"}}));
    std::string masked;
    while (!rest.empty()) {
      const auto piece = rest.substr(0, *rc::gen::inRange<std::size_t>(1, 12));
      masked += stream.add(piece);
      rest.remove_prefix(piece.size());
    }
    RC_ASSERT(masked + stream.finish() == "+ login ***\nhttps://a:***@host\rlast ***");
  }));
}

TEST_CASE("no text around a secret keeps it from being masked") {
  CHECK(rc::check([] {
    const auto around =
        rc::gen::container<std::string>(rc::gen::elementOf(std::string("a:/@?&= ")));
    const auto text = *around + " x://user:hunter2@host " + *around + "made-up" + *around;
    const auto masked = Masker(Environment{{"DB_PASS", "made-up"}})(text);
    RC_ASSERT(!masked.contains("hunter2") && !masked.contains("made-up"));
  }));
}

}  // namespace rlbench::process
