// The worker's side of docs/protocol.md.

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <iostream>
#include <memory>
#include <nlohmann/json.hpp>
#include <rlbench/harness.hpp>
#include <stdexcept>
#include <utility>

#include "lib/harness/channel.hpp"
#include "lib/harness/forks.hpp"
#include "lib/harness/gpus.hpp"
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

/// What `skip` throws. It is no std::exception, so a benchmark's own handlers let it through.
struct Skip {
  std::string reason;
};

/// The ordinals of the GPUs in both lists, each once, in the order of their first mention.
std::vector<int> gpus_among(std::vector<std::string> devices,
                            const std::vector<std::string>& more) {
  constexpr std::string_view prefix = "cuda:";
  devices.insert(devices.end(), more.begin(), more.end());
  std::vector<int> ordinals;
  for (const auto& device : devices) {
    if (device.starts_with(prefix)) {
      const int ordinal = std::stoi(device.substr(prefix.size()));
      if (std::ranges::find(ordinals, ordinal) == ordinals.end()) {
        ordinals.push_back(ordinal);
      }
    }
  }
  return ordinals;
}

/// Thread pools, ours and OpenMP's, take their size from the cores allowed.
void keep_to_one_core() {
  cpu_set_t one{};
  CPU_SET(static_cast<std::size_t>(std::max(::sched_getcpu(), 0)), &one);
  if (::sched_setaffinity(0, sizeof one, &one) != 0) {
    throw std::runtime_error("cannot keep to one core, as --local asks");
  }
}

/// Serves the rounds of one benchmark.
class Session final : public State {
 public:
  Session(Channel& channel, const json& setup, std::string param)
      : channel_(&channel),
        seed_(setup.value("seed", std::uint64_t{0})),
        param_(std::move(param)),
        devices_(setup.value("devices", std::vector<std::string>{"cpu"})),
        worker_devices_(setup.value("worker_devices", devices_)),
        local_(setup.value("local", false)) {
    if (setup.value("fork", false)) {
      ready_["process"] = ::getpid();
    }
    if (local_) {
      keep_to_one_core();
    }
    if (const auto ordinals = gpus_among(devices_, worker_devices_); !ordinals.empty()) {
      gpus_ = std::make_unique<Gpus>(ordinals);
      gpus_->begin_turn();
      ready_["offloads"] = true;
    }
  }

  [[nodiscard]] std::uint64_t seed() const override { return seed_; }
  [[nodiscard]] const std::string& param() const override { return param_; }
  [[nodiscard]] const std::vector<std::string>& devices() const override { return noted(devices_); }
  [[nodiscard]] const std::vector<std::string>& worker_devices() const override {
    return noted(worker_devices_);
  }
  [[nodiscard]] bool local() const override { return local_; }

  void time_with_events(void* stream) override {
    uses_events_ = gpus_ && devices_.at(0) != "cpu";
    stream_ = stream;
  }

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
  [[nodiscard]] bool asked_to_finish() const { return asked_to_finish_; }

 private:
  void serve(const std::function<void(std::int64_t)>& repeat) override {
    if (std::exchange(served_, true)) {
      throw std::logic_error("measure was called twice; register a benchmark for each call");
    }
    if (gpus_ && !learnt_of_gpu_) {
      skip("it does not use the GPU: it asked for no devices, or only for those on the CPU");
    }
    if (ready_.contains("process")) {
      take_own_group();
    }
    answer(ready_);
    while (const auto line = channel_->receive()) {
      if (gpus_) {
        gpus_->begin_turn();
      }
      const auto request = json::parse(*line);
      const auto type = request.value("type", "");
      if (type == "round") {
        answer(round(request, repeat));
      } else if (type == "prepare") {
        prepare_();
        answer({{"type", "prepared"}});
      } else if (type == "finish") {
        asked_to_finish_ = true;
        return;
      } else {
        send(*channel_, unsupported(request));
      }
    }
  }

  const std::vector<std::string>& noted(const std::vector<std::string>& asked_for) const {
    learnt_of_gpu_ = learnt_of_gpu_ || !gpus_among(asked_for, {}).empty();
    return asked_for;  // NOLINT(bugprone-return-const-ref-from-parameter): always a member
  }

  /// Drains the devices and answers. The other side may run as soon as this one has answered.
  void answer(json message) {
    drain();
    if (gpus_) {
      gpus_->end_turn();
      message["peak_device_bytes"] = gpus_->peak_bytes();
    }
    send(*channel_, message);
  }

  void drain() {
    drain_();
    if (gpus_) {
      gpus_->drain();
    }
  }

  json round(const json& request, const std::function<void(std::int64_t)>& repeat) {
    const auto iterations = request.value("iterations", std::int64_t{1});
    drain();
    const auto timing = time([&] {
      if (uses_events_) {
        gpus_->mark_start(stream_);
      }
      repeat(iterations);
      if (uses_events_) {
        gpus_->mark_stop(stream_);
      }
      drain();
    });
    json result{{"type", "result"},
                {"seconds", uses_events_ ? gpus_->seconds_between_marks() : timing.seconds},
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
  std::vector<std::string> worker_devices_;
  bool local_;
  mutable bool learnt_of_gpu_ = false;
  std::unique_ptr<Gpus> gpus_;  ///< This is null on the CPU.
  bool uses_events_ = false;
  void* stream_ = nullptr;
  json ready_{{"type", "ready"}};
  std::function<void()> prepare_ = [] {};
  std::function<void()> drain_ = [] {};
  std::function<std::uint64_t()> digest_;
  bool served_ = false;
  bool asked_to_finish_ = false;
};

json listing(const json& request, const Support& support) {
  auto benchmarks = json::array();
  for (const auto& entry : registry()) {
    benchmarks.push_back({{"fullname", entry.fullname},
                          {"name", entry.name},
                          {"group", entry.group.empty() ? json() : json(entry.group)},
                          {"param", entry.param ? json(*entry.param) : json()},
                          {"tags", entry.tags}});
  }
  json result{{"type", "benchmarks"}, {"benchmarks", benchmarks}};
  try {
    if (support.try_gpu && request.value("device", "cpu") == "cuda") {
      support.try_gpu();
    }
  } catch (const std::exception& error) {
    result["unfit"] = error.what();
  }
  return result;
}

/// Returns the answer that ends the benchmark, or null if the driver has hung up.
json run_benchmark(Channel& channel, const json& setup) {
  const auto fullname = setup.value("fullname", "");
  const auto entry = std::ranges::find(registry(), fullname, &Entry::fullname);
  if (entry == registry().end()) {
    throw std::invalid_argument("no benchmark is called '" + fullname + "'");
  }
  shift_addresses(setup.value("seed", std::uint64_t{0}));
  Session session(channel, setup, entry->param.value_or(""));
  try {
    entry->body(session);
  } catch (const Skip& skip) {
    return {{"type", "skipped"}, {"reason", skip.reason}};
  }
  if (!session.served()) {
    throw std::logic_error("the benchmark returned without calling measure");
  }
  return session.asked_to_finish() ? json{{"type", "finished"}} : json();
}

void converse(Channel& channel, const Support& support) {
  auto capabilities = json::array({"placement"});
  if (can_fork()) {
    capabilities.push_back("fork");
  }
  if (support.cuda) {
    capabilities.push_back("cuda");
  }
  send(channel,
       {{"type", "hello"}, {"protocol", protocol_version}, {"capabilities", capabilities}});
  while (const auto line = channel.receive()) {
    const auto request = json::parse(*line);
    const auto type = request.value("type", "");
    if (type == "list") {
      send(channel, listing(request, support));
    } else if (type == "finish") {
      send(channel, {{"type", "finished"}});
    } else if (type != "setup") {
      send(channel, unsupported(request));
    } else {
      const auto serve_benchmark = [&] {
        if (const auto outcome = run_benchmark(channel, request); !outcome.is_null()) {
          send(channel, outcome);
        }
      };
      request.value("fork", false) ? run_in_fork(serve_benchmark) : serve_benchmark();
    }
  }
}

}  // namespace
}  // namespace harness

int serve() { return serve({}); }

int serve(const Support& support) {
  auto channel = harness::Channel::inherited();
  if (!channel) {
    std::cerr << "error: this program is a benchmark worker, which rlbench starts\n"
                 "  hint: name it as a native suite's `run` in rlbench.toml, then: rlbench run\n";
    return 2;
  }
  // What a benchmark printed before it crashed is the best clue to why.
  static_cast<void>(std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ));
  try {
    harness::converse(*channel, support);
    return 0;
  } catch (const std::exception& error) {
    harness::send(*channel, {{"type", "error"}, {"message", error.what()}});
    return 1;
  }
}

}  // namespace rlbench
