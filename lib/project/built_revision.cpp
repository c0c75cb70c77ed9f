#include "lib/project/built_revision.hpp"

#include <fmt/format.h>

#include <ranges>
#include <set>
#include <utility>

#include "lib/process/secrets.hpp"
#include "lib/suite/masked_suite.hpp"
#include "lib/suite/prefixed_suite.hpp"
#include "lib/suite/python_hooks.hpp"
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
    throw Error(
        message,
        "check that the suite's `run` works in a fresh checkout, and suits its `kind`" + also);
  } catch (const suite::CannotRun& unfit) {
    throw Error(fmt::format("cannot run {}: {}", what, unfit.what()), unfit.hint() + also);
  } catch (const suite::Skipped&) {
    return {};
  }
}

/// Whether `fullname` is among those that the entry `part` of a listing stands for.
bool stands_for(const std::string& part, const std::string& fullname) {
  return fullname.starts_with(part + "::") || fullname.starts_with(part + '/') ||
         (part.ends_with('*') && fullname != part &&
          fullname.starts_with(part.substr(0, part.size() - 1)));
}

}  // namespace

void BuiltRevision::add_suite(const config::SuiteConfig& config, const suite::BuildContext& context,
                              const suite::RunOptions& options, const std::string& what,
                              suite::BuiltBenchmark common) {
  suites.push_back(suite::masked_suite(
      suite::prefixed_suite(suite::kind_of(config).open(config, context), config.prefix),
      context.environment));
  common.suite = suites.back().get();
  common.suite_name = config.name;
  common.may_overlap = config.slice;
  common.note_on_failure = process::withheld_note(config.pass_env);
  std::set<std::string> fullnames(std::from_range,
                                  listing | std::views::transform(&model::Benchmark::fullname));
  for (const auto& benchmark : list(*common.suite, options, what, common.note_on_failure)) {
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

void fail_unloadable(BuiltRevision& revision, const BuiltRevision& other) {
  std::vector<suite::BuiltBenchmark> benchmarks;
  for (const auto& own : revision.benchmarks) {
    const auto before = benchmarks.size();
    if (const auto& stopped = own.benchmark.stopped;
        stopped && (stopped->failed || own.benchmark.lacks_dependency)) {
      const model::FailureOrSkip failure{
          .failed = true, .reason = stopped->reason, .output = stopped->output};
      for (auto lost : other.listing) {
        if (stands_for(own.benchmark.fullname, lost.fullname)) {
          lost.stopped = failure;
          benchmarks.emplace_back(own).benchmark = std::move(lost);
        }
      }
    }
    if (benchmarks.size() == before) {
      benchmarks.push_back(own);
    }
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
  suite::add_python_hooks(context, false, context.build_directory / "needed");
  built.add_suite(config, context, options, fmt::format("--{}-run", name_of(side)), {});
  return built;
}

}  // namespace rlbench::project
