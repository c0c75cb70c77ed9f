// The outlines are made by the real script. In each source, <<A|B>> stands for A on base and B on
// head. A line that ends in "# runs" is entered by the benchmark, and one in "# starts" at import.

#include <catch2/catch_test_macros.hpp>
#include <ranges>
#include <regex>

#include "lib/files/files.hpp"
#include "lib/observe/reach.hpp"

namespace rlbench::observe {
namespace {

using Sources = std::map<std::string, std::string>;

std::set<int> lines_marked(const std::string& source, std::string_view mark) {
  std::set<int> lines;
  int number = 0;
  for (const auto line : std::views::split(source, '\n')) {
    if (++number; std::string_view(line).ends_with(mark)) {
      lines.insert(number);
    }
  }
  return lines;
}

ReachedCode reach_of(const Sources& sources) {
  const files::TemporaryDirectory folder;
  Sides<EnteredCode> at_start;
  Sides<EnteredCode> in_benchmark;
  std::set<std::filesystem::path> paths;
  for (const auto& [name, written] : sources) {
    for (const Side side : both_sides) {
      const auto source = std::regex_replace(written, std::regex(R"(<<([^|]*)\|([^>]*)>>)"),
                                             side == Side::base ? "$1" : "$2");
      files::make_directories(folder.path() / name_of(side));
      files::write_atomically(*paths.insert(folder.path() / name_of(side) / name).first, source);
      at_start[side].entered[name] = lines_marked(source, "# starts");
      at_start[side].entered[name].insert(0);
      in_benchmark[side].entered[name] = lines_marked(source, "# runs");
      in_benchmark[side].inspected[name] = lines_marked(source, "# compiled");
    }
  }
  Outliner outliner("python3", process::current_environment());
  outliner.add(paths);
  Outlines outlines;
  for (const auto& name : std::views::keys(sources)) {
    for (const Side side : both_sides) {
      outlines[name][side] = outliner.find(folder.path() / name_of(side) / name);
      REQUIRE(outlines[name][side] != nullptr);
    }
  }
  const CodeChange change(outlines);
  auto reached = change.reach(in_benchmark, Stage::benchmark);
  const auto earlier = change.reach(at_start, Stage::start);
  reached.entered.insert_range(earlier.entered);
  reached.possible.insert_range(earlier.possible);
  return reached;
}

/// `work` is the body of the one function that the benchmark enters in a module of its own.
bool reaches(const std::string& work, const std::string& library, const std::string& imports = "") {
  const auto reached =
      reach_of({{"calc.py", "import lib\n" + imports + "\ndef work(x):  # runs\n    " + work},
                {"lib.py", library}});
  return !reached.entered.empty() || !reached.possible.empty();
}

}  // namespace

TEST_CASE("a changed function that ran is named with its line on head") {
  const auto reached = reach_of(
      {{"lib.py", "<<|# New.\n>>class A:\n  def f(self): <<1|2>>  # runs\ndef g(): <<1|2>>"}});
  CHECK(reached.entered ==
        std::set<model::ChangedCode>{{.file = "lib.py", .line = 3, .name = "A.f"}});
  CHECK(reached.possible.empty());
  CHECK_FALSE(reached.paths_differ);
}

TEST_CASE("comments, docstrings, quotes and layout reach nothing") {
  CHECK_FALSE(reaches("lib.f()",
                      "'<<a|b>>'\n<<|\n\n>>def f():  # runs\n  '<<a|b>>'\n"
                      "  return <<'x'|(\"x\")>>  # <<a|b>>"));
}

TEST_CASE("code that nothing enters or names is not reached") {
  CHECK_FALSE(reaches("lib.f()", "def f(): pass  # runs\ndef g(): return <<1|2>>"));
  CHECK_FALSE(reaches("lib.f()", "def f(): pass  # runs\n<<|def g(a=1): pass>>"));
  CHECK_FALSE(reaches("g = 1; return g", "def g(): return <<1|2>>"));
  CHECK_FALSE(reaches("x.run()", "class A:\n  def run(self): <<1|2>>"));
  CHECK_FALSE(reaches("lib.A", "A = 1\nB = <<1|2>>\ndef other(): return B"));
  CHECK_FALSE(reaches("lib.A", "A = 1\nfrom os import sep<<|, name>>"));
  CHECK_FALSE(reaches("sqrt(x)", "<<|from math import sqrt>>", "from math import sqrt"));
  CHECK_FALSE(reaches("lib.A", "A = 1\n__version__ = '<<1|2>>'"));
  CHECK_FALSE(reaches("lib.A", "A = 1\nif __name__ == '__main__': print(<<1|2>>)"));
  CHECK_FALSE(reaches("pass", "<<|@pytest.mark.parametrize('n', [1])\ndef test_new(n): pass>>"));
  CHECK_FALSE(reaches("pass", "def timed(f):  # starts\n  def inner(): <<1|2>>\n  return inner"));
}

TEST_CASE("a branch that only a later call takes is reached, however deep") {
  CHECK(reaches("x and lib.f()", "def f(): g()\ndef g(): h()\ndef h(): <<1|2>>"));
  CHECK(reaches("x and alias()", "def f(): <<1|2>>", "from lib import f as alias"));
  CHECK(reaches("x and getattr(lib, 'f')()", "def f(): <<1|2>>"));
  CHECK(reaches("x and lib.A().run()", "class A:\n  def run(self): <<1|2>>"));
  CHECK(reaches("x and lib.B().run()", "class A:\n  def run(self): <<1|2>>\nclass B(A): pass"));
  CHECK(reaches("x.add()", "class A:\n  def add(s): s.grow()  # runs\n  def grow(s): <<1|2>>"));
  CHECK(reaches("x.add()", "class A:\n  def add(s): pass  # runs\n  def __del__(s): <<1|2>>"));
  CHECK(reaches("lib.HOOKS[x]()", "def f(): <<1|2>>\nHOOKS = []\nHOOKS.append(f)"));
  CHECK(reaches("lib.TABLE[x]()", "def f(): <<1|2>>\nTABLE = {}\nTABLE[1] = f"));
  CHECK(reaches("x and lib.f()",
                "def make():  # starts\n  def g(): <<1|2>>\n  return g\nf = make()"));
  CHECK(reaches("x and lib.f()", "try:\n  def f(): <<1|2>>\nexcept OSError: pass"));
}

TEST_CASE("so is a function that a later call finds in a registry, or by a computed name") {
  const std::string registry = "HOOKS = {}\ndef add(f): HOOKS[f] = f  # starts\n";
  CHECK(reaches("lib.HOOKS[x]()", registry + "@add\ndef f(): <<1|2>>"));
  CHECK(reaches("lib.HOOKS[x]()", registry + "def f(): <<1|2>>\nadd(f)"));
  CHECK_FALSE(reaches("pass", registry + "@add\ndef f(): <<1|2>>"));
  CHECK(reaches("x.fire()",
                "class Bus:\n  def on(self, name):\n    def keep(f): self.hooks.append(f)\n"
                "  def fire(self): self.hooks  # runs\n@bus.on('a')\ndef f(): <<1|2>>"));
  CHECK(reaches("x.run()",
                "class A:\n  def run(self): getattr(self, self.mode)()  # runs\n"
                "  def rare(self): <<1|2>>"));
}

TEST_CASE("data is reached by its name, by a name that is made from it, or by its module") {
  CHECK(reaches("N", "STEPS = <<1|2>>", "from lib import STEPS as N"));
  CHECK(reaches("lib.B", "A = <<1|2>>\nB = A * 2"));
  CHECK(reaches("lib.B", "<<A = 1\nB = A\nA = 2|A = 1\nA = 2\nB = A>>"));
  CHECK(reaches("lib.B", "B = <<1|1.0>>"));
  CHECK(reaches("lib.f()", "A = <<1|2>>\ndef f(): pass  # runs\ndef g(): A"));
  CHECK(reaches("getattr(lib, x)", "A = <<1|2>>\ndef g(): A"));
  CHECK(reaches("vars(other)", "A = <<1|2>>\ndef g(): A", "import lib as other"));
  CHECK(reaches("lib.f()", "def f(n=<<1|2>>): pass  # runs"));
  CHECK(
      reaches("lib.Settings()", "@dataclass\nclass Settings:\n  n: int = <<1|2>>\ndef g(s): s.n"));
  CHECK(reaches("lib.P(1, 2)", "@dataclass\nclass P:\n  <<a: int\n  b: int|b: int\n  a: int>>"));
  CHECK(reaches("f()", "__all__ = ['g'<<|, 'f'>>]\ndef f(): pass", "from lib import *"));
  CHECK(reaches("lib.f(x)", "from <<math|cmath>> import sqrt as f"));
  for (const char* imports : {"from lib import f", "from lib import *", "import lib as other"}) {
    CHECK(reaches("f(x), other.f(x)", "from <<math|cmath>> import sqrt as f", imports));
  }
  CHECK(reaches("lib.g()", "from <<math|cmath>> import sqrt\ndef g(): sqrt(1)  # runs"));
  CHECK(reaches("lib.f()", "f = lambda: <<1|2>>"));
}

TEST_CASE("data that none of the project's code mentions may be another library's to read") {
  CHECK(reaches("pass", "DEBUG = <<False|True>>"));
}

TEST_CASE("a new method is reached by those who use its class, or ask for its name") {
  CHECK(reaches("x.f()", "class A:\n  def f(s): pass  # runs\n  <<|def __len__(s): return 0>>"));
  CHECK(reaches("hasattr(x, 'fast')", "class A:\n  pass\n  <<|def fast(s): pass>>"));
}

TEST_CASE("whatever else runs at import reaches every benchmark") {
  CHECK(reaches("pass", "gc.set_threshold(<<1|2>>)"));
  CHECK(reaches("pass", "<<a()\nb()|b()\na()>>"));
  CHECK(reaches("pass", "N = <<1|2>>\ngc.set_threshold(N)"));
  CHECK(reaches("pass", "os.environ['A'] = '<<1|2>>'"));
  CHECK(reaches("pass", "def f(): <<1|2>>  # starts\nf()"));
  CHECK(reaches("pass", "N = <<1|2>>\ndef f(): N  # starts\nf()"));
  CHECK(reaches("pass", "<<|@register\n>>def f(): pass"));
  CHECK(reaches("pass", "def f(a=start(<<1|2>>)): pass"));
  CHECK(reaches("pass", "<<|class Plugin(Base): pass>>"));
  CHECK(reaches("pass", "@register\nclass A:\n  n = <<1|2>>\ndef g(s): s.n"));
  CHECK(reaches("pass", "try:\n  import <<a|b>>\nexcept ImportError: pass"));
}

TEST_CASE("a function that a compiler has taken counts as entered, with what it names") {
  CHECK(reaches("x()", "def kernel(): inner()  # compiled\ndef inner(): <<1|2>>"));
}

TEST_CASE("a docstring counts once code reads it") {
  CHECK(reaches("int(lib.f.__doc__)", "def f(): '<<1|2>>'"));
  CHECK(reaches("pass", "'<<1|2>>'\nparse(__doc__)"));
  CHECK(reaches("pass", "def rule(): '<<1|2>>'  # compiled"));
}

}  // namespace rlbench::observe
