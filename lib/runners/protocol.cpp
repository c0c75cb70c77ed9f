#include "lib/runners/protocol.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "lib/json/fields.hpp"
#include "lib/text/text.hpp"

namespace rlbench::runners::protocol {
namespace {

// Names and messages end up in every report, which these bounds keep small.
constexpr std::size_t longest_name = 1024;
constexpr std::size_t longest_reason = 500;
constexpr std::size_t longest_table = std::size_t{64} << 10U;
constexpr std::size_t most_warnings = 10;
constexpr std::size_t most_conditions = 10;
constexpr int deepest_nesting = 32;
// No clock resolves less than a nanosecond, and no round outlasts a few years.
constexpr double shortest_round = 1e-9;
constexpr double longest_round = 1e8;

std::string to_line(const json::Value& message) {
  return message.dump(-1, ' ', false, json::Value::error_handler_t::replace) + '\n';
}

std::optional<std::string> name_field(const json::Value& object, const char* key) {
  auto name = json::optional<std::string>(object, key);
  if (name && name->size() > longest_name) {
    throw std::invalid_argument(fmt::format("the {} '{:.40}...' is over {} bytes long; shorten it",
                                            key, *name, longest_name));
  }
  return name;
}

std::string first_line(const std::string& text) { return text::first_line(text, longest_reason); }

std::string reason_field(const json::Value& message, const char* key) {
  return first_line(json::optional<std::string>(message, key).value_or("no reason given"));
}

std::optional<std::string> table_field(const json::Value& message, const char* key) {
  const auto table = json::optional<json::Value::object_t>(message, key);
  if (!table) {
    return std::nullopt;
  }
  auto text = json::Value(*table).dump();
  if (text.size() > longest_table) {
    throw std::invalid_argument(fmt::format("'{}' is over {} bytes long", key, longest_table));
  }
  return text;
}

double number_in(const json::Value& message, const char* key, double least, double most) {
  const double value = json::optional<double>(message, key).value_or(0);
  if (value < least || value > most) {
    throw std::invalid_argument(fmt::format("'{}' is {}, which cannot be measured", key, value));
  }
  return value;
}

Reply hello(const json::Value& message) {
  const auto oldest = json::optional<double>(message, "protocol").value_or(0);
  if (oldest == version) {
    Hello result;
    for (const auto& entry : json::at(message, "capabilities")) {
      if (entry.is_string()) {
        result.capabilities.push_back(entry.get<std::string>());
      }
    }
    return result;
  }
  return Fault{
      fmt::format("the worker speaks protocol {} and this rlbench speaks {}; upgrade rlbench",
                  oldest, version)};
}

Listing listing(const json::Value& message) {
  Listing result;
  if (json::optional<std::string>(message, "unfit")) {
    result.unfit = reason_field(message, "unfit");
  }
  for (const auto& entry : message.at("benchmarks").get_ref<const json::Value::array_t&>()) {
    const auto fullname = name_field(entry, "fullname").value_or("");
    if (fullname.empty()) {
      throw std::invalid_argument("a benchmark has no fullname");
    }
    result.benchmarks.push_back(
        {.fullname = fullname,
         .name = name_field(entry, "name").value_or(fullname),
         .group = name_field(entry, "group"),
         .param = name_field(entry, "param"),
         .tags = json::optional<std::vector<std::string>>(entry, "tags")
                     .value_or(std::vector<std::string>{}),
         .inputs = name_field(entry, "inputs"),
         .lacks_dependency = json::optional<bool>(entry, "lacks_dependency").value_or(false),
         .is_placeholder = json::optional<bool>(entry, "placeholder").value_or(false),
         .index = json::lenient<std::int64_t>(entry, "index")});
    for (const auto& [key, failed] : {std::pair{"skipped", false}, std::pair{"failed", true}}) {
      if (json::optional<std::string>(entry, key)) {
        result.benchmarks.back().stopped = {.failed = failed, .reason = reason_field(entry, key)};
      }
    }
  }
  return result;
}

Ready ready(const json::Value& message) {
  const auto says = [&](const char* key) {
    return json::optional<bool>(message, key).value_or(false);
  };
  Ready result{
      .traits = {.item_unit = name_field(message, "item_unit"),
                 .sliceable = !says("offloads") && !says("unsliceable"),
                 .fork = {.process = static_cast<pid_t>(number_in(message, "process", 0, 1e9)),
                          .peak_correction_bytes = -static_cast<std::int64_t>(
                              number_in(message, "foreign_bytes", 0, 1e18))}},
      .wants_prepare = says("prepare")};
  if (says("cold") || says("single_call")) {
    result.traits.round =
        says("cold") ? suite::RoundKind::first_call : suite::RoundKind::single_call;
  }
  if (json::optional<double>(message, "items")) {
    result.traits.items = number_in(message, "items", 1e-9, 1e18);
  }
  if (json::optional<double>(message, "batch")) {
    result.traits.batch = static_cast<std::int64_t>(number_in(message, "batch", 1, 1e9));
  }
  return result;
}

model::Trajectory trajectory(const json::Value& message) {
  model::Trajectory result;
  if (const auto& given = json::at(message, "trajectory"); !given.is_null()) {
    for (const auto& field : given.at("fields")) {
      result.fields.push_back(first_line(field));
    }
    given.at("hashes").get_to(result.hashes);
  }
  return result;
}

model::BenchmarkMetadata metadata(const json::Value& message) {
  model::BenchmarkMetadata result{.group = name_field(message, "group"),
                                  .params = table_field(message, "params"),
                                  .extra_info = table_field(message, "extra_info"),
                                  .lazy_result = name_field(message, "lazy_result").value_or(""),
                                  .digest = name_field(message, "digest"),
                                  .trajectory = trajectory(message)};
  for (const auto& [name, value] : json::at(message, "conditions").items()) {
    if (result.conditions.size() < most_conditions) {
      result.conditions[first_line(name)] = value;
    }
  }
  using Texts = std::vector<std::string>;
  for (const auto& warning : json::optional<Texts>(message, "warnings").value_or(Texts{})) {
    if (result.warnings.size() < most_warnings) {
      result.warnings.push_back(first_line(warning));
    }
  }
  return result;
}

model::Round round(const json::Value& message) {
  model::Round result{.seconds = number_in(message, "seconds", shortest_round, longest_round),
                      .cpu_seconds = number_in(message, "cpu_seconds", 0, longest_round),
                      .delay_seconds = number_in(message, "delay_seconds", 0, longest_round),
                      .slept = json::optional<bool>(message, "slept").value_or(true),
                      .digest = name_field(message, "digest")};
  if (json::optional<double>(message, "peak_device_bytes")) {
    result.peak_device_bytes =
        static_cast<std::int64_t>(number_in(message, "peak_device_bytes", 0, 1e18));
  }
  if (json::optional<double>(message, "wall_seconds")) {
    result.wall_seconds = number_in(message, "wall_seconds", shortest_round, longest_round);
  }
  if (result.cpu_seconds < shortest_round) {
    // Without CPU time nothing bounds what subtracting the delay would leave.
    result.delay_seconds = 0;
    result.slept = true;
  }
  return result;
}

Reply interpret(const json::Value& message) {
  const auto type = message.at("type").get<std::string>();
  if (type == "result") {
    return round(message);
  }
  if (type == "hello") {
    return hello(message);
  }
  if (type == "benchmarks") {
    return listing(message);
  }
  if (type == "ready") {
    return ready(message);
  }
  if (type == "prepared") {
    return Prepared{};
  }
  if (type == "finished") {
    return metadata(message);
  }
  if (type == "skipped") {
    return Skip{reason_field(message, "reason")};
  }
  if (type == "error") {
    return Fault{"raised an error: " + reason_field(message, "message")};
  }
  if (type == "unsupported") {
    return Fault{"the worker does not support the request " + reason_field(message, "request")};
  }
  return Unknown{};
}

}  // namespace

std::string list_request(const suite::RunOptions& options) {
  return to_line({{"type", "list"}, {"protocol", version}, {"device", options.assignment.kind()}});
}

std::string setup_request(const std::string& fullname, const suite::RunOptions& options) {
  return to_line({{"type", "setup"},
                  {"protocol", version},
                  {"fullname", fullname},
                  {"seed", options.seed},
                  {"fork", options.forks},
                  {"devices", options.assignment.devices},
                  {"worker_devices", options.assignment.worker_devices},
                  {"local", options.assignment.local}});
}

std::string prepare_request() { return to_line({{"type", "prepare"}}); }

std::string round_request(const suite::RoundRequest& request) {
  return to_line({{"type", "round"},
                  {"iterations", request.iterations},
                  {"digest", request.want_digest},
                  {"recorded", request.recorded},
                  {"sliced", request.sliced}});
}

std::string finish_request() { return to_line({{"type", "finish"}}); }

std::string benchmarks_file(std::span<const model::Benchmark> benchmarks) {
  auto list = json::Value::array();
  for (const auto& benchmark : benchmarks) {
    list.push_back({{"fullname", benchmark.fullname},
                    {"inputs", benchmark.inputs},
                    {"index", benchmark.index}});
  }
  return to_line(list);
}

Reply parse_reply(std::string_view line) {
  try {
    return interpret(
        json::Value::parse(line, [](int depth, json::Value::parse_event_t, json::Value&) {
          if (depth > deepest_nesting) {
            throw std::invalid_argument("it is nested too deeply");
          }
          return true;
        }));
  } catch (const std::invalid_argument& error) {
    return Fault{fmt::format("the worker sent a bad message: {}", error.what())};
  } catch (const std::exception&) {
    return Fault{
        fmt::format("the worker broke the protocol with the line '{}'", line.substr(0, 100))};
  }
}

}  // namespace rlbench::runners::protocol
