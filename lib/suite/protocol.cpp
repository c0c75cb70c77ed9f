#include "lib/suite/protocol.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <stdexcept>

namespace rlbench::suite::protocol {
namespace {

using nlohmann::json;

// Names and messages end up in every report, which these bounds keep small.
constexpr std::size_t longest_name = 1024;
constexpr std::size_t longest_reason = 500;
constexpr std::size_t longest_table = std::size_t{64} << 10U;
constexpr std::size_t most_warnings = 10;
constexpr int deepest_nesting = 32;
// No clock resolves less than a nanosecond, and no round outlasts a few years.
constexpr double shortest_round = 1e-9;
constexpr double longest_round = 1e8;

std::string to_line(const json& message) {
  return message.dump(-1, ' ', false, json::error_handler_t::replace) + '\n';
}

template <typename Value>
std::optional<Value> field(const json& object, const char* key) {
  const auto found = object.find(key);
  if (found == object.end() || found->is_null()) {
    return std::nullopt;
  }
  return found->get<Value>();
}

std::optional<std::string> name_field(const json& object, const char* key) {
  auto name = field<std::string>(object, key);
  if (name && name->size() > longest_name) {
    throw std::invalid_argument(fmt::format("the {} '{:.40}...' is over {} bytes long; shorten it",
                                            key, *name, longest_name));
  }
  return name;
}

std::string first_line(const std::string& text) {
  return text.substr(0, std::min(text.find('\n', 1), longest_reason));
}

std::string reason_field(const json& message, const char* key) {
  return first_line(field<std::string>(message, key).value_or("no reason given"));
}

std::optional<std::string> table_field(const json& message, const char* key) {
  const auto table = field<json::object_t>(message, key);
  if (!table) {
    return std::nullopt;
  }
  auto text = json(*table).dump();
  if (text.size() > longest_table) {
    throw std::invalid_argument(fmt::format("'{}' is over {} bytes long", key, longest_table));
  }
  return text;
}

double number_in(const json& message, const char* key, double least, double most) {
  const double value = field<double>(message, key).value_or(0);
  if (value < least || value > most) {
    throw std::invalid_argument(fmt::format("'{}' is {}, which cannot be measured", key, value));
  }
  return value;
}

Reply hello(const json& message) {
  const auto oldest = field<double>(message, "protocol").value_or(0);
  if (oldest == version) {
    Hello result;
    if (const auto list = message.find("capabilities"); list != message.end()) {
      for (const auto& entry : *list) {
        if (entry.is_string()) {
          result.capabilities.push_back(entry.get<std::string>());
        }
      }
    }
    return result;
  }
  return Fault{
      fmt::format("the worker speaks protocol {} and this rlbench speaks {}; upgrade rlbench",
                  oldest, version)};
}

Listing listing(const json& message) {
  Listing result;
  if (field<std::string>(message, "unfit")) {
    result.unfit = reason_field(message, "unfit");
  }
  for (const auto& entry : message.at("benchmarks").get_ref<const json::array_t&>()) {
    const auto fullname = name_field(entry, "fullname").value_or("");
    if (fullname.empty()) {
      throw std::invalid_argument("a benchmark has no fullname");
    }
    result.benchmarks.push_back(
        {.fullname = fullname,
         .name = name_field(entry, "name").value_or(fullname),
         .group = name_field(entry, "group"),
         .param = name_field(entry, "param"),
         .tags =
             field<std::vector<std::string>>(entry, "tags").value_or(std::vector<std::string>{})});
    if (field<std::string>(entry, "skipped")) {
      result.benchmarks.back().skipped = reason_field(entry, "skipped");
    }
  }
  return result;
}

Ready ready(const json& message) {
  Ready result{.traits = {.item_unit = name_field(message, "item_unit"),
                          .single_call = field<bool>(message, "single_call").value_or(false),
                          .offloads = field<bool>(message, "offloads").value_or(false)},
               .wants_prepare = field<bool>(message, "prepare").value_or(false)};
  if (field<double>(message, "items")) {
    result.traits.items = number_in(message, "items", 1e-9, 1e18);
  }
  if (field<double>(message, "batch")) {
    result.traits.batch = static_cast<std::int64_t>(number_in(message, "batch", 1, 1e9));
  }
  return result;
}

Findings findings(const json& message) {
  Findings result{.group = name_field(message, "group"),
                  .params = table_field(message, "params"),
                  .extra_info = table_field(message, "extra_info")};
  using Texts = std::vector<std::string>;
  for (const auto& warning : field<Texts>(message, "warnings").value_or(Texts{})) {
    if (result.warnings.size() < most_warnings) {
      result.warnings.push_back(first_line(warning));
    }
  }
  return result;
}

Round round(const json& message) {
  Round result{.seconds = number_in(message, "seconds", shortest_round, longest_round),
               .cpu_seconds = number_in(message, "cpu_seconds", 0, longest_round),
               .delay_seconds = number_in(message, "delay_seconds", 0, longest_round),
               .slept = field<bool>(message, "slept").value_or(true),
               .digest = name_field(message, "digest")};
  if (field<double>(message, "peak_device_bytes")) {
    result.peak_device_bytes =
        static_cast<std::int64_t>(number_in(message, "peak_device_bytes", 0, 1e18));
  }
  if (result.cpu_seconds < shortest_round) {
    // Without CPU time nothing bounds what subtracting the delay would leave.
    result.delay_seconds = 0;
    result.slept = true;
  }
  return result;
}

Reply interpret(const json& message) {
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
    return findings(message);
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

std::string list_request(const Conditions& conditions) {
  return to_line(
      {{"type", "list"}, {"protocol", version}, {"device", conditions.assignment.kind()}});
}

std::string setup_request(const std::string& fullname, const Conditions& conditions) {
  return to_line({{"type", "setup"},
                  {"protocol", version},
                  {"fullname", fullname},
                  {"seed", conditions.seed},
                  {"devices", conditions.assignment.devices},
                  {"worker_devices", conditions.assignment.worker_devices},
                  {"local", conditions.assignment.local}});
}

std::string prepare_request() { return to_line({{"type", "prepare"}}); }

std::string round_request(std::int64_t iterations, bool want_digest, bool sliced) {
  return to_line(
      {{"type", "round"}, {"iterations", iterations}, {"digest", want_digest}, {"sliced", sliced}});
}

std::string finish_request() { return to_line({{"type", "finish"}}); }

Reply parse_reply(std::string_view line) {
  try {
    return interpret(json::parse(line, [](int depth, json::parse_event_t, json&) {
      if (depth > deepest_nesting) {
        throw std::invalid_argument("it is nested too deeply");
      }
      return true;
    }));
  } catch (const json::exception&) {
    return Fault{
        fmt::format("the worker broke the protocol with the line '{}'", line.substr(0, 100))};
  } catch (const std::invalid_argument& error) {
    return Fault{fmt::format("the worker sent a bad message: {}", error.what())};
  }
}

}  // namespace rlbench::suite::protocol
