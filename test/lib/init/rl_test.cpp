#include <catch2/catch_test_macros.hpp>

#include "lib/config/config.hpp"
#include "lib/config/pattern.hpp"
#include "lib/init/detect.hpp"
#include "lib/init/templates.hpp"
#include "lib/suite/kinds/table.hpp"
#include "lib/text/text.hpp"

namespace rlbench::init {
namespace {

using Names = std::vector<std::string>;

Names list_in(const Files& files, const std::string& key) {
  auto suites = detect(files).suites;
  return suites.empty() ? Names() : suites.back().lists[key];
}

/// The figure that the offered suite, once uncommented, takes from what the script prints.
std::string figure_from(const std::string& source, const std::string& printed) {
  const auto text = config_text(detect({{"train.py", source}}));
  const auto suite = text::replaced(text.substr(text.find("# [[suite]]")), "# ", "");
  const auto rate =
      config::parse_config(suite, "", suite::kind_keys()).suites.at(0).own_text("rate");
  return config::Pattern(rate, "").captures_in(printed).value_or(config::Captures()).value;
}

}  // namespace

TEST_CASE("init names the modules that register environments, as Python imports them") {
  const std::string call = "from gymnasium import register\r\nregister(id='A-v0')\r\n";
  const std::string in_function = "import gymnasium as gym\ndef all():\n    gym.register('A-v0')";
  CHECK(list_in({{"src/p/envs/__init__.py", call},
                 {"src/p/help.py", in_function},
                 {"src/p/__init__.py", ""}},
                "envs") == Names{"p.envs:*"});
  CHECK(list_in({{"p/__init__.py", in_function}, {"p/more.py", in_function}}, "envs") ==
        Names{"p:*"});
  CHECK(list_in({{"walk.py", call + "def step(self): pass"}}, "envs") == Names{"walk:*"});
}

TEST_CASE("init imports no script, test or other library's registry as an environment") {
  const std::string call = "import gymnasium\ngymnasium.register('A-v0')";
  CHECK(detect({{"train.py", call}, {"tests/__init__.py", call}}).suites.empty());
  CHECK(detect({{"p/__init__.py", "import gymnasium, atexit\natexit.register(f)"}}).suites.empty());
}

TEST_CASE("init writes one pattern over the folder that holds all the models") {
  const std::string model = "<mujoco><body/></mujoco>";
  CHECK(list_in({{"a [1]/b/x.xml", model}, {"a [1]/bc/x.xml", model}}, "models") ==
        Names{"a [[]1]/**/*.xml"});
  CHECK(list_in({{"arm.xml", model}}, "models") == Names{"**/*.xml"});
  CHECK(detect({{"arm.xml", model}}).ungated.empty());
  CHECK(detect({{"arm.xml", model}, {"arm.py", ""}}).ungated.size() == 1);
}

TEST_CASE("the suite that init offers reads the rate that a script prints") {
  CHECK(figure_from(R"(print("SPS:", int(steps / seconds)))", "SPS: 1234") == "1234");
  CHECK(figure_from(R"(print(f"loss {loss} SPS={rate}, done"))", "loss 3 SPS=12.5, done") ==
        "12.5");
  CHECK(figure_from(R"(log.info(f"{step}: {rate:.0f} steps/s"))", "7: 900 steps/s") == "900");
  CHECK(detect({{"train.py", R"(print("GSPS:", 1); sps = 2)"}}).offers.empty());
}

}  // namespace rlbench::init
