// The worker's side of docs/protocol.md.

#include <algorithm>
#include <cstdio>
#include <iostream>
#include <nlohmann/json.hpp>
#include <rlbench/harness.hpp>
#include <stdexcept>
#include <utility>

#include "lib/harness/channel.hpp"
#include "lib/harness/registry.hpp"
#include "lib/harness/stopwatch.hpp"

namespace rlbench {
namespace harness {
namespace {

using nlohmann::json;

constexpr int protocol_version = 1;

void send(const Channel& channel, const json& message) {
  channel.send(message.dump(-1, ' ', false, json::error_handler_t::replace));
}

json unsupported(const json& request) {
  return {{"type", "unsupported"}, {"request", request.value("type", "")}};
}

/// Not a std::exception, so that a benchmark's own handlers let it through.
struct Skip {
  std::string reason;
};

/// Serves the rounds of one benchmark.
class Session final : public State {
 public:
  Session(Channel& channel, const json& setup, std::string param)
      : channel_(&channel),
        seed_(setup.value("seed", std::uint64_t{0})),
        param_(std::move(param)),
        devices_(setup.value("devices", std::vector<std::string>{"cpu"})) {}

  [[nodiscard]] std::uint64_t seed() const override { return seed_; }
  [[nodiscard]] const std::string& param() const override { return param_; }
  [[nodiscard]] const std::vector<std::string>& devices() const override { return devices_; }

  void set_items(std::int64_t count, std::string unit) override {
    if (count < 1) {
      throw std::invalid_argument("set_items needs a count of at least 1");
    }
    ready_["items"] = count;
    ready_["item_unit"] = std::move(unit);
  }
  void before_round(std::function<void()> prepare) override {
    prepare_ = std::move(prepare);
    ready_["prepare"] = true;
    ready_["single_call"] = true;
  }
  void set_drain(std::function<void()> drain) override {
    drain_ = std::move(drain);
    ready_["offloads"] = true;
  }
  void set_digest(std::function<std::uint64_t()> digest_of_output) override {
    digest_ = std::move(digest_of_output);
  }
  // NOLINTNEXTLINE(bugprone-std-exception-baseclass): see Skip
  [[noreturn]] void skip(const std::string& reason) override { throw Skip{reason}; }

  [[nodiscard]] bool served() const { return served_; }

 private:
  void serve(const std::function<void(std::int64_t)>& repeat) override {
    if (std::exchange(served_, true)) {
      throw std::logic_error("measure was called twice; register a benchmark for each call");
    }
    send(*channel_, ready_);
    while (const auto line = channel_->receive()) {
      const auto request = json::parse(*line);
      const auto type = request.value("type", "");
      if (type == "round") {
        send(*channel_, round(request, repeat));
      } else if (type == "prepare") {
        prepare_();
        send(*channel_, {{"type", "prepared"}});
      } else {
        send(*channel_, unsupported(request));
      }
    }
  }

  json round(const json& request, const std::function<void(std::int64_t)>& repeat) {
    const auto iterations = request.value("iterations", std::int64_t{1});
    drain_();
    const auto timing = time([&] {
      repeat(iterations);
      drain_();
    });
    json result{{"type", "result"},
                {"seconds", timing.seconds},
                {"cpu_seconds", timing.cpu_seconds},
                {"delay_seconds", timing.delay_seconds},
                {"slept", timing.slept}};
    if (digest_ && request.value("digest", false)) {
      result["digest"] = std::to_string(digest_());
    }
    return result;
  }

  Channel* channel_;
  std::uint64_t seed_;
  std::string param_;
  std::vector<std::string> devices_;
  json ready_{{"type", "ready"}};
  std::function<void()> prepare_ = [] {};
  std::function<void()> drain_ = [] {};
  std::function<std::uint64_t()> digest_;
  bool served_ = false;
};

json listing() {
  auto benchmarks = json::array();
  for (const auto& entry : registry()) {
    benchmarks.push_back({{"fullname", entry.fullname},
                          {"name", entry.name},
                          {"group", entry.group.empty() ? json() : json(entry.group)},
                          {"param", entry.param ? json(*entry.param) : json()},
                          {"tags", entry.tags}});
  }
  return {{"type", "benchmarks"}, {"benchmarks", benchmarks}};
}

void run_benchmark(Channel& channel, const json& setup) {
  const auto fullname = setup.value("fullname", "");
  const auto entry = std::ranges::find(registry(), fullname, &Entry::fullname);
  if (entry == registry().end()) {
    throw std::invalid_argument("no benchmark is called '" + fullname + "'");
  }
  Session session(channel, setup, entry->param.value_or(""));
  entry->body(session);
  if (!session.served()) {
    throw std::logic_error("the benchmark returned without calling measure");
  }
}

void converse(Channel& channel) {
  send(channel, {{"type", "hello"},
                 {"protocol", protocol_version},
                 {"capabilities", {"devices", "digest", "drain", "prepare", "skip"}}});
  while (const auto line = channel.receive()) {
    const auto request = json::parse(*line);
    const auto type = request.value("type", "");
    if (type == "setup") {
      run_benchmark(channel, request);
      return;
    }
    send(channel, type == "list" ? listing() : unsupported(request));
  }
}

}  // namespace
}  // namespace harness

int serve() {
  auto channel = harness::Channel::inherited();
  if (!channel) {
    std::cerr << "error: this program is a benchmark worker, which rlbench starts\n"
                 "  hint: name it as a native suite's `run` in rlbench.toml, then: rlbench run\n";
    return 2;
  }
  // What a benchmark printed before it crashed is the best clue to why.
  static_cast<void>(std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ));
  try {
    harness::converse(*channel);
    return 0;
  } catch (const harness::Skip& skip) {
    harness::send(*channel, {{"type", "skipped"}, {"reason", skip.reason}});
    return 0;
  } catch (const std::exception& error) {
    harness::send(*channel, {{"type", "error"}, {"message", error.what()}});
    return 1;
  }
}

}  // namespace rlbench
