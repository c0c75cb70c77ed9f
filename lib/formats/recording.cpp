#include "lib/formats/recording.hpp"

#include <fmt/format.h>

#include <ranges>
#include <sstream>
#include <stdexcept>

#include "lib/error/error.hpp"
#include "lib/files/files.hpp"
#include "lib/json/fields.hpp"

namespace rlbench::formats {
namespace {

constexpr int recording_schema = 1;

json::Value to_json(const model::SideSamples& side) {
  auto rounds = json::Value::array();
  for (const auto& round : side.rounds) {
    rounds.push_back({round.seconds, round.cpu_seconds, round.delay_seconds, round.slept});
  }
  return {{"iterations", side.iterations},
          {"items", side.items},
          {"on_gpu", !side.rounds.empty() && side.rounds.front().on_gpu},
          {"rounds", rounds}};
}

model::SideSamples side_from(const json::Value& object) {
  model::SideSamples side{.iterations = object.at("iterations")};
  side.items = json::optional<double>(object, "items");
  for (const auto& round : object.at("rounds")) {
    side.rounds.push_back({.seconds = round.at(0),
                           .cpu_seconds = round.at(1),
                           .delay_seconds = round.at(2),
                           .slept = round.at(3),
                           .on_gpu = object.value("on_gpu", false)});
    if (side.rounds.back().seconds <= 0) {
      throw std::invalid_argument("a round took no time");
    }
  }
  if (side.rounds.empty() || side.iterations < 1 || side.items.value_or(1) <= 0) {
    throw std::invalid_argument("a side did no work");
  }
  return side;
}

RecordedPair pair_from(const json::Value& object) {
  if (object.at("schema") != recording_schema) {
    throw std::invalid_argument("its schema is not 1");
  }
  return {.fullname = object.at("fullname"),
          .samples = {
              .sides = {.base = side_from(object.at("base")), .head = side_from(object.at("head"))},
              .parallel = object.at("parallel"),
              .cores = object.at("cores"),
              .sliced = object.at("sliced"),
              .in_pass = object.value("in_pass", false)}};
}

}  // namespace

std::string recording_lines(const model::BenchmarkSamples& samples) {
  std::string lines;
  for (const auto& pair : samples.pairs | std::views::filter(&model::PairSamples::both_ran)) {
    lines += json::dump(json::Value{{"schema", recording_schema},
                                    {"fullname", samples.fullname},
                                    {"parallel", pair.parallel},
                                    {"cores", pair.cores},
                                    {"sliced", pair.sliced},
                                    {"in_pass", pair.in_pass},
                                    {"base", to_json(pair.sides.base)},
                                    {"head", to_json(pair.sides.head)}}) +
             '\n';
  }
  return lines;
}

std::vector<RecordedPair> read_recording(const std::filesystem::path& file) {
  std::vector<RecordedPair> pairs;
  std::istringstream lines(files::read(file));
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    try {
      if (line.find_first_not_of(" \r") != std::string::npos) {
        pairs.push_back(pair_from(json::Value::parse(line)));
      }
    } catch (const std::exception& error) {
      throw Error(
          fmt::format("{}:{}: not a recorded pair: {}", file.string(), number, error.what()),
          "give a file that 'rlbench compare --record' wrote");
    }
  }
  return pairs;
}

}  // namespace rlbench::formats
