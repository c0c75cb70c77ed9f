// Each test makes two checkouts, runs a script in both under the tracer, and reviews what it saw.

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "lib/observe/foreign_files.hpp"
#include "lib/observe/inputs.hpp"
#include "lib/process/run.hpp"
#include "test/sandbox/sandbox.hpp"

namespace rlbench::observe {
namespace {

using Catch::Matchers::ContainsSubstring;
using Keys = std::set<std::string>;

class TwoSides {
 public:
  /// The scripts make base's commit, and then head's. $OUT is a folder outside the repository.
  TwoSides(const std::string& first, const std::string& second, const std::string& command = "") {
    for (const Side side : both_sides) {
      box_.shell("mkdir -p ../out; " + (side == Side::base ? first : second) + "; save");
      const auto& built = builds_.emplace_back(box_.build(command));
      origins_[side] = {.revision = std::string(name_of(side)),
                        .files = box_.snapshot().files(),
                        .entry = built.entry(),
                        .checkout = built.checkout(),
                        .entries = {built.entry()},
                        .cache_root = box_.cache.root(),
                        .work_tree = box_.root(),
                        .ignored = box_.repository().ignored_paths(),
                        .environment = built.environment()};
    }
  }

  InputDifferences differences(const std::string& script) {
    const auto base = run(Side::base, script);
    const auto head = run(Side::head, script);
    const auto both = revisions();
    return InputComparer(both).compare({.base = &base, .head = &head});
  }

  /// The error or the warning; empty if there is neither.
  std::string audited(const std::string& script) {
    const auto both = revisions();
    std::string said;
    try {
      for (const Side side : both_sides) {
        said += audit(ForeignFileFinder(both, side).find_in(run(side, script)), both.changed(),
                      origins_[side].revision)
                    .value_or("");
      }
    } catch (const Error& error) {
      said = std::string("error: ") + error.what();
    }
    return said;
  }

 private:
  [[nodiscard]] Revisions revisions() const {
    return Revisions({.base = &origins_.base, .head = &origins_.head});
  }

  Activity run(Side side, const std::string& script) {
    process::AccessLog log;
    std::ignore = process::capture({.arguments = process::shell_arguments(script),
                                    .directory = origins_[side].checkout,
                                    .environment = origins_[side].environment,
                                    .log = &log});
    return activity_of(log.take(), {});
  }

  Sandbox box_;
  ScopedVariable out_{"OUT", box_.top() / "out"};
  ScopedVariable work_tree_{"WORK_TREE", box_.root()};
  std::vector<builds::Build> builds_;
  Sides<suite::Origin> origins_;
};

}  // namespace

TEST_CASE("a changed file counts if it is read, listed, measured or looked for, and else not") {
  TwoSides sides("mkdir data; echo 1 > data/n; ln -s a.txt link; echo other > b.txt",
                 "echo 22 > data/n; touch data/new; ln -sf b.txt link");
  CHECK(sides.differences("cat a.txt; test -e a.txt; ls").files.empty());
  CHECK(sides.differences("cat data/n").files == Keys{"src/data/n"});
  CHECK(sides.differences("stat data/n").files == Keys{"src/data/n"});
  CHECK(sides.differences("ls data").files == Keys{"src/data"});
  CHECK(sides.differences("test -e data/new").files == Keys{"src/data/new"});
  CHECK(sides.differences("cat data/new").files == Keys{"src/data/new"});
  CHECK(sides.differences("cat link").files == Keys{"src/a.txt", "src/b.txt"});
  CHECK(sides.differences("cat data/n; echo 0 > data/n").files == Keys{"src/data/n"});
}

TEST_CASE("a build's products count by their content, and what a run makes itself does not") {
  TwoSides sides(
      "echo 1 > n", "echo 2 > n",
      R"(cd "$RLBENCH_BUILD_DIR"; pwd > same; cp ../src/n differs; cp same "$(mktemp -d XXXX)/moved")");
  CHECK(sides.differences("cat ../build/same ../build/*/moved").files ==
        Keys{"build"});  // Only the listing of the random name differs.
  CHECK(sides.differences("cat ../build/differs").files == Keys{"build/differs"});
  CHECK(sides.differences("echo $$ > made; cat made; f=$(mktemp); cat $f; rm $f").files.empty());
}

TEST_CASE("a file outside that both sides write and read is a collision, but a log is not") {
  TwoSides sides("touch old", "touch new");
  CHECK(sides.differences(R"(echo x > "$OUT/model"; cat "$OUT/model")").collisions.size() == 1);
  CHECK(sides.differences(R"(echo x >> "$OUT/log"; echo x > "$OUT/result")").collisions.empty());
  CHECK(sides.differences(R"(cat "$OUT/once" || echo x > "$OUT/once")").handed_over.size() == 1);
}

TEST_CASE("the audit refuses the work tree's copy of a changed file, or an installed one") {
  TwoSides sides("mkdir bin; echo 'sleep 0.01' > bin/tool",
                 "echo 'sleep 0.02' > bin/tool; "
                 "cp bin/tool ../out/tool.sh; echo 'sleep 0' > ../out/tool; chmod +x ../out/tool");
  CHECK(sides.audited(R"(sh bin/tool; cat "$WORK_TREE/a.txt")").empty());
  for (const char* script :
       {R"(cd "$WORK_TREE"; sh bin/tool)", R"(sh "$OUT/tool.sh")", R"(PATH="$OUT:$PATH"; tool)"}) {
    CHECK_THAT(sides.audited(script), ContainsSubstring("in place of its own 'bin/tool'"));
  }
}

TEST_CASE("the audit refuses a program from elsewhere that has the name of the build's") {
  TwoSides sides("touch old; cp /bin/true ../out/tool", "touch tool.c", "cp /bin/sh tool");
  CHECK(sides.audited("./tool -c true").empty());
  CHECK_THAT(sides.audited(R"("$OUT/tool")"), ContainsSubstring("out/tool' in place of its own"));
}

TEST_CASE("without a build, the audit refuses a program that is named after a changed source") {
  TwoSides sides("touch old; cp /bin/true ../out/tool; cp /bin/true ../out/other", "touch tool.c");
  CHECK(sides.audited(R"("$OUT/other")").empty());
  CHECK_THAT(sides.audited(R"("$OUT/tool")"), ContainsSubstring("such as 'tool.c'"));
}

TEST_CASE(
    "the audit refuses data that a later build overwrote, but not an earlier one's download") {
  TwoSides sides(
      "echo 1 > n", "echo 2 > n",
      R"(sleep 0.02; cp n "$OUT/model"; test -e "$OUT/download" || echo x > "$OUT/download"; sleep 0.02)");
  CHECK(sides.audited(R"(cat "$OUT/download")").empty());
  CHECK_THAT(sides.audited(R"(cat "$OUT/model")"), ContainsSubstring("another revision wrote"));
}

TEST_CASE("the audit refuses a look for ignored inputs, but not for results or other types") {
  TwoSides sides(
      "printf '*.csv\\nresults\\n' > .gitignore; mkdir data results; touch data/a.json "
      "data/big.csv results/old",
      "touch new");
  CHECK(sides.audited("cat data/*.json; test -d results || mkdir results; git status").empty());
  for (const char* script : {"cat data/*.csv", "test -e data/big.csv", "find data -name '*.csv'"}) {
    CHECK_THAT(sides.audited(script), ContainsSubstring("looks for 'data/big.csv'"));
  }
}

TEST_CASE("a borrowed product is refused only if its sources may have changed") {
  const std::array files{ForeignFile{.kind = ForeignFile::Kind::product, .path = "/w/_fast.so"}};
  CHECK_THAT(audit(files, {"README.md", "a.py"}, "head").value_or(""),
             ContainsSubstring("is not the revision's own"));
  CHECK_THAT(complaint_of([&] { std::ignore = audit(files, {"src/Fast.CPP"}, "head"); }),
             ContainsSubstring("such as 'src/Fast.CPP'"));
}

TEST_CASE("a connection leaves a gap, unless the processes have a server of their own") {
  using process::Use;
  const auto gap_of = [](const std::vector<process::Access>& accesses) {
    return activity_of(accesses, {}).gap.has_value();
  };
  CHECK(gap_of({{.use = Use::connect}}));
  CHECK(gap_of({{.path = "/run/docker.sock", .use = Use::connect}}));
  CHECK_FALSE(gap_of({{.path = "/run/nscd/socket", .use = Use::connect}}));
  CHECK_FALSE(gap_of({{.use = Use::listen}, {.use = Use::connect}}));
}

TEST_CASE("a pair looks changed if all its rounds differ clearly, or its memory or its results") {
  const auto side = [](const std::vector<double>& seconds) {
    Observation observation{.samples = {.peak_bytes = 100 << 20}};
    for (const double each : seconds) {
      observation.samples.rounds.push_back({.seconds = each});
    }
    return observation;
  };
  const auto base = side({1, 1});
  CHECK(looks_changed(base, side({2, 1.5}), {}));
  auto head = side({2, 1.1});
  CHECK_FALSE(looks_changed(base, head, {}));
  SECTION("memory") { head.samples.peak_bytes *= 2; }
  SECTION("digest") { head.samples.digest = "other"; }
  SECTION("stall") { head.warm_up_seconds = 1; }
  CHECK(looks_changed(base, head, {}));
}

}  // namespace rlbench::observe
