#include "lib/commands/publish.hpp"

#include "lib/github/event.hpp"
#include "lib/github/job.hpp"
#include "lib/github/label.hpp"

namespace rlbench::commands {

void publish(model::Comparison& comparison, const Sides<std::string>& result_files,
             const CompareOptions& options, cache::Cache& cache, const Context& context,
             const std::function<void()>& enrich) {
  comparison.arguments.append_range(options.typed_flags);
  github::accept_if_labelled(context.github, comparison, options.accept_label, context.progress);
  auto layout = options.layout;
  layout.repository_page = context.github.repository_page();
  const auto print_table = [&] {
    context.print("\n" + report::terminal(comparison, context.style));
  };
  try {
    const auto folder = options.output.empty() ? cache.new_run_directory() : options.output;
    const auto write = [&] {
      formats::write_folder(folder, comparison, github::metadata_of(context.github, comparison),
                            result_files, report::markdown(comparison, layout));
    };
    write();
    if (enrich) {  // A job that is killed meanwhile has its verdicts already.
      enrich();
      write();
    }
    context.progress.note("Reports are in " + folder.string());
    if (context.github.inside_actions) {
      context.print(github::annotations(comparison));
      github::write_job_outputs(context.github, comparison, layout, folder, context.progress);
    }
  } catch (const Error&) {
    print_table();
    throw;
  }
  print_table();
}

}  // namespace rlbench::commands
