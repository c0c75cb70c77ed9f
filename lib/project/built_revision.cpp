#include "lib/project/built_revision.hpp"

#include <fmt/format.h>

#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "lib/model/names.hpp"
#include "lib/process/secrets.hpp"
#include "lib/python/hooks.hpp"
#include "lib/suite/masked_suite.hpp"
#include "lib/suite/prefixed_suite.hpp"
#include "lib/text/printable.hpp"

namespace rlbench::project {
namespace {

std::vector<model::Benchmark> list(suite::Suite& suite, const suite::RunOptions& options,
                                   const std::string& what, const std::string& withheld) {
  const auto also = withheld.empty() ? "" : "; " + withheld;
  try {
    return suite.list(options);
  } catch (const suite::Failure& failure) {
    const auto message = fmt::format("cannot list the benchmarks of {}: {}{}", what, failure.what(),
                                     text::quote_output(failure.output()));
    throw suite::CannotRun(
        message,
        "check that the suite's `run` works in a fresh checkout, and suits its `kind`" + also,
        failure.excusable());
  } catch (const suite::CannotRun& unfit) {
    throw suite::CannotRun(fmt::format("cannot run {}: {}", what, unfit.what()),
                           unfit.hint() + also, unfit.excusable());
  }
}

}  // namespace

OpenSuite::OpenSuite(const config::SuiteConfig& config, const suite::BuildContext& context,
                     suite::BuiltBenchmark of_revision)
    : suite(suite::masked_suite(
          suite::prefixed_suite(suite::kind_of(config).open(config, context), config.prefix),
          context.environment)),
      common(std::move(of_revision)) {
  common.suite = suite.get();
  common.suite_name = config.name;
  common.may_overlap = config.slice;
  common.note_on_failure = process::withheld_note(config.pass_env);
}

void BuiltRevision::add_suite(const config::SuiteConfig& config, OpenSuite open,
                              const suite::RunOptions& options, const std::string& what) {
  suites.push_back(std::move(open.suite));
  auto& common = open.common;
  std::set<std::string> fullnames(std::from_range,
                                  listing | std::views::transform(&model::Benchmark::fullname));
  std::vector<model::Benchmark> listed;
  try {
    listed = list(*common.suite, options, what, common.note_on_failure);
  } catch (const suite::Skipped& skipped) {
    stopped_parts.push_back({.suite_name = config.name, .why = {.reason = skipped.what()}});
  }
  for (const auto& benchmark : listed) {
    if (benchmark.is_placeholder && benchmark.stopped) {
      stopped_parts.push_back(
          {.suite_name = config.name, .fullname = benchmark.fullname, .why = *benchmark.stopped});
      continue;
    }
    if (!fullnames.insert(benchmark.fullname).second) {
      throw Error(fmt::format("{} has a second benchmark called '{}'", what, benchmark.fullname),
                  "results are joined by that name: rename one of the two, or if they are in "
                  "different suites, give one of those a `prefix`");
    }
    listing.push_back(benchmark);
    common.benchmark = benchmark;
    common.may_fork = config.slice && !config.isolate && benchmark.forks;
    benchmarks.push_back(common);
  }
}

void list_lost_benchmarks(BuiltRevision& revision, const BuiltRevision& other) {
  const std::set<std::string> own_names(
      std::from_range, revision.listing | std::views::transform(&model::Benchmark::fullname));
  // The other side's benchmarks that this side lacks, by their suites.
  std::map<std::string, std::set<std::string>> lacking;
  std::map<std::string, const model::Benchmark*> listed;
  for (const auto& each : other.benchmarks) {
    auto& of_suite = lacking[each.suite_name];
    if (const auto& fullname = each.benchmark.fullname; !own_names.contains(fullname)) {
      of_suite.insert(fullname);
      listed[fullname] = &each.benchmark;
    }
  }
  std::vector<suite::BuiltBenchmark> benchmarks;
  const auto add_members = [&](const suite::BuiltBenchmark& part, model::FailureOrSkip why) {
    why.failed = why.failed || part.benchmark.lacks_dependency;
    const auto before = benchmarks.size();
    for (auto& [suite_name, fullnames] : lacking) {
      // A suite that the other side has no benchmarks for may have been renamed.
      if (suite_name == part.suite_name || !lacking.contains(part.suite_name)) {
        for (const auto& fullname : model::take_members(part.benchmark.fullname, fullnames)) {
          auto& lost = benchmarks.emplace_back(part).benchmark = *listed.at(fullname);
          lost.stopped = why;
        }
      }
    }
    return benchmarks.size() > before;
  };
  for (const auto& own : revision.benchmarks) {
    if (const auto& stopped = own.benchmark.stopped; !stopped || !add_members(own, *stopped)) {
      benchmarks.push_back(own);
    }
  }
  for (const auto& stopped : revision.stopped_parts) {
    add_members({.suite_name = stopped.suite_name, .benchmark = {.fullname = stopped.fullname}},
                stopped.why);
  }
  revision.listing.assign_range(benchmarks |
                                std::views::transform(&suite::BuiltBenchmark::benchmark));
  revision.benchmarks = std::move(benchmarks);
}

BuiltRevision open_in_place(const config::SuiteConfig& config, const cache::Cache& cache,
                            const suite::RunOptions& options, Side side) {
  const auto here = std::filesystem::current_path();
  BuiltRevision built{
      .commit = {.id = "unversioned", .project = here.filename()},
      .scratch = std::make_shared<const cache::Scratch>(cache.root() / cache::part::scratch)};
  suite::BuildContext context{.checkout = here,
                              .build_directory = built.scratch->path(),
                              .work_tree = here,
                              .environment = process::without_secrets(
                                  options.assignment.added_to(process::current_environment()))};
  context.environment["RLBENCH_BUILD_DIR"] = context.build_directory.string();
  context.environment["RLBENCH_CACHE_DIR"] = cache.root().string();
  context.environment["RLBENCH_DEVICE"] = options.assignment.kind();
  context.environment["RLBENCH_IN_PLACE"] = "1";
  python::add_python_hooks(context, context.build_directory / "needed");
  built.add_suite(config, {config, context, {}}, options, fmt::format("--{}-run", name_of(side)));
  return built;
}

}  // namespace rlbench::project
