// kind = "catch2": the BENCHMARKs of a Catch2 3 program. It can run no less than a test case, so
// one run is a round of all the benchmarks in it.

// Boost would put the paths of its headers into the program.
#define BOOST_DISABLE_CURRENT_LOCATION

#include <fmt/format.h>

#include <algorithm>
#include <boost/property_tree/xml_parser.hpp>
#include <set>

#include "lib/files/files.hpp"
#include "lib/runners/self_timed.hpp"
#include "lib/suite/kinds/table.hpp"
#include "lib/text/printable.hpp"
#include "lib/text/text.hpp"

namespace rlbench::suite {
namespace {

using Xml = boost::property_tree::ptree;

// A run takes enough samples to spend this long on its slowest benchmark, and this long on all of
// them, within these bounds. Catch2 spends up to two seconds of each run on timing its clock.
constexpr double seconds_of_slowest = 0.1;
constexpr double seconds_of_all = 0.5;
constexpr double fewest_samples = 2;
constexpr double most_samples = 20000;

struct CatchResult {
  std::string name;
  double seconds_per_call = 0;
  double seconds_per_sample = 0;
  double samples = 1;
  /// How many results of the test case have its name.
  std::size_t namesakes = 1;
};

struct CatchTestResults {
  std::vector<CatchResult> benchmarks;
  /// The message of a SKIP.
  std::optional<std::string> skip;
};

Xml read_report(const std::filesystem::path& file, const runners::Printed& printed) {
  try {
    Xml report;
    boost::property_tree::read_xml(file.string(), report);
    return report;
  } catch (const boost::property_tree::ptree_error&) {
    throw Failure::unreadable(
        "exited without writing its report; `run` must pass its arguments on to Catch2 3",
        printed.tail);
  }
}

// NOLINTNEXTLINE(misc-no-recursion): sections nest
void gather(const Xml& parent, const std::string& prefix, CatchTestResults& results) {
  for (const auto& [tag, child] : parent) {
    const auto name = prefix + child.get("<xmlattr>.name", "");
    if (tag == "Section") {
      gather(child, name + '/', results);
    } else if (tag == "Skip") {
      const auto& message = child.data();
      results.skip = text::first_line(
          message.substr(std::min(message.find_first_not_of(" \n"), message.size())), 500);
    } else if (tag == "BenchmarkResults") {
      const double seconds =
          std::max(1e-9 * child.get("mean.<xmlattr>.value", 0.0), runners::shortest_call_seconds);
      results.benchmarks.push_back(
          {.name = name,
           .seconds_per_call = seconds,
           .seconds_per_sample = seconds * child.get("<xmlattr>.iterations", 1.0),
           .samples = child.get("<xmlattr>.samples", 1.0)});
    }
  }
}

/// The results of one test case. Generators and sections can repeat a name, which then counts up.
CatchTestResults results_of(const Xml& report, const std::string& test) {
  CatchTestResults results;
  for (const auto& [tag, run] : report) {
    for (const auto& [inner_tag, each] : run) {
      if (inner_tag == "TestCase" && each.get("<xmlattr>.name", "") == text::trimmed(test, " ")) {
        gather(each, test + "::", results);
      }
    }
  }
  std::map<std::string, std::size_t> totals;
  for (const auto& result : results.benchmarks) {
    ++totals[result.name];
  }
  std::map<std::string, int> uses;
  for (auto& result : results.benchmarks) {
    result.namesakes = totals[result.name];
    const int count = ++uses[result.name];
    result.name += count == 1 ? "" : fmt::format(" #{}", count);
  }
  return results;
}

class CatchProgram {
 public:
  CatchProgram(const config::SuiteConfig& config, const BuildContext& build)
      : run_(config.run), program_(build.shell_command(config.run)) {}

  std::vector<model::Benchmark> list(const RunOptions& options) {
    const files::TemporaryDirectory folder;
    const auto file = folder.path() / "report.xml";
    std::vector<model::Benchmark> benchmarks;
    for (const auto& test : test_cases(file, options)) {
      try {
        const auto printed = runners::run_once(run_test({.name = test}, file, options), options);
        const auto [results, skip] = results_of(read_report(file, printed), test);
        if (skip) {
          benchmarks.push_back(
              {.fullname = test, .stopped = {{.reason = *skip}}, .is_placeholder = true});
        }
        double slowest = 0;
        double all = 0;
        for (const auto& result : results) {
          slowest = std::max(slowest, result.seconds_per_sample);
          all += result.seconds_per_sample;
        }
        for (const auto& result : results) {
          tests_[result.name] = {
              .name = test,
              .samples = std::clamp(std::max(seconds_of_slowest / slowest, seconds_of_all / all),
                                    fewest_samples, most_samples)};
          benchmarks.push_back({.fullname = result.name,
                                .name = result.name.substr(test.size() + 2),
                                .group = test,
                                // A generator's values are known only by their positions.
                                .inputs = text::counted(result.namesakes, "generated value")});
        }
      } catch (const Failure& failure) {
        benchmarks.push_back({.fullname = test, .name = test, .stopped = failure.as_outcome()});
      }
    }
    return benchmarks;
  }

  [[nodiscard]] process::Command command(const runners::LoopRequest& loop,
                                         const RunOptions& options) const {
    return run_test(tests_.at(loop.fullname), loop.results, options);
  }

  [[nodiscard]] runners::LoopTimings read(const runners::LoopRequest& loop,
                                          const runners::Printed& printed) const {
    runners::LoopTimings timings;
    const auto text = files::try_read(loop.results).value_or("");
    std::size_t position = 0;
    const auto results =
        results_of(read_report(loop.results, printed), tests_.at(loop.fullname).name);
    for (const auto& result : results.benchmarks) {
      position = text.find("<mean", position + 1);
      timings[result.name] = {.seconds_per_call = result.seconds_per_call,
                              .span = {{.result_bytes = position + 1,
                                        .seconds = result.samples * result.seconds_per_sample}},
                              .fixed_calls = 1};
    }
    return timings;
  }

 private:
  struct TestCase {
    std::string name;
    double samples = 1;
  };

  /// The test cases that `run` selects, with the hidden ones that are tagged as benchmarks.
  [[nodiscard]] std::vector<std::string> test_cases(const std::filesystem::path& file,
                                                    const RunOptions& options) const {
    std::vector<std::string> names;
    std::set<std::string> seen;
    for (const char* tag : {"", "[!benchmark]", "[benchmark]"}) {
      std::vector<std::string> arguments{"--list-tests", "-r", "xml::out=" + file.string(), tag};
      std::erase(arguments, "");
      const auto report =
          read_report(file, runners::run_once(with_arguments(program_, arguments), options));
      for (const auto& [outer_tag, matching] : report) {
        for (const auto& [inner_tag, test] : matching) {
          if (const auto name = test.get("Name", ""); !name.empty() && seen.insert(name).second) {
            names.push_back(name);
          }
        }
      }
    }
    return names;
  }

  [[nodiscard]] process::Command run_test(const TestCase& test, const std::filesystem::path& file,
                                          const RunOptions& options) const {
    std::vector<std::string> arguments{'"' + text::escaped(test.name, "\\,\"") + '"', "-r",
                                       "xml::out=" + file.string()};
    // Catch2 refuses a flag that is given twice, so the user's own count.
    for (const auto& flag :
         {fmt::format("--benchmark-samples={:.0f}", test.samples),
          fmt::format("--rng-seed={}", options.seed), std::string("--benchmark-warmup-time=5"),
          std::string("--benchmark-no-analysis"), std::string("--allow-running-no-tests"),
          std::string("--reporter=compact::out=%stderr")}) {
      if (!run_.contains(flag.substr(0, flag.find('=')))) {
        arguments.push_back(flag);
      }
    }
    return with_arguments(program_, arguments);
  }

  std::string run_;
  process::Command program_;
  /// The test case of each benchmark.
  std::map<std::string, TestCase> tests_;
};

std::unique_ptr<Suite> open_catch2(const config::SuiteConfig& config, const BuildContext& build) {
  const auto program = std::make_shared<CatchProgram>(config, build);
  return runners::self_timed_suite({.list = std::bind_front(&CatchProgram::list, program),
                                    .command = std::bind_front(&CatchProgram::command, program),
                                    .read = std::bind_front(&CatchProgram::read, program)});
}

}  // namespace

const Kind catch2_kind{.name = "catch2", .open = open_catch2};

}  // namespace rlbench::suite
