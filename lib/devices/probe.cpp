#include "lib/devices/probe.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <array>

#include "lib/files/files.hpp"
#include "lib/process/run.hpp"
#include "lib/text/text.hpp"

namespace rlbench::devices {
namespace {

/// A driver library. It is never unloaded: drivers leave threads and exit handlers behind.
class Driver {
 public:
  explicit Driver(const char* name) : handle_(::dlopen(name, RTLD_NOW | RTLD_LOCAL)) {}

  explicit operator bool() const { return handle_ != nullptr; }

  /// Null when it has no such function.
  template <typename Signature>
  Signature* find(const char* name) const {
    return reinterpret_cast<Signature*>(::dlsym(handle_, name));
  }

 private:
  void* handle_;
};

// A library that stands between us and the driver may print lines of its own.
constexpr std::string_view gpu_mark = "rlbench gpu: ";
constexpr std::string_view driver_mark = "rlbench driver: ";
constexpr std::string_view none_mark = "rlbench none: ";

// From the EGL registry.
constexpr unsigned egl_platform_device = 0x313F;
constexpr unsigned egl_platform_surfaceless = 0x31DD;
constexpr int egl_vendor = 0x3053;

std::string cuda_status(const Driver& driver, int status) {
  const char* text = nullptr;
  if (auto* describe = driver.find<int(int, const char**)>("cuGetErrorString")) {
    describe(status, &text);
  }
  return fmt::format("CUDA status {}{}{}", status, text != nullptr ? ": " : "",
                     text != nullptr ? text : "");
}

std::string cuda_driver_version(const Driver& driver) {
  int version = 0;
  if (auto* get_version = driver.find<int(int*)>("cuDriverGetVersion")) {
    get_version(&version);
  }
  // WSL2 has no such module.
  const auto module = files::try_read("/sys/module/nvidia/version").value_or("");
  return fmt::format("{}{}CUDA {}.{}", module.substr(0, module.find('\n')),
                     module.empty() ? "" : " for ", version / 1000, version % 1000 / 10);
}

}  // namespace

std::expected<Gpus, std::string> probe_gpus(const char* library) {
  const Driver driver(library);
  if (!driver) {
    return std::unexpected(fmt::format("no NVIDIA driver ({} was not found)", library));
  }
  auto* init = driver.find<int(unsigned)>("cuInit");
  auto* get_count = driver.find<int(int*)>("cuDeviceGetCount");
  auto* get_device = driver.find<int(int*, int)>("cuDeviceGet");
  auto* get_name = driver.find<int(char*, int, int)>("cuDeviceGetName");
  if (init == nullptr || get_count == nullptr || get_device == nullptr || get_name == nullptr) {
    return std::unexpected(fmt::format("{} is not a CUDA driver", library));
  }
  int count = 0;
  if (const int status = init(0); status != 0 || get_count(&count) != 0 || count == 0) {
    return std::unexpected(
        fmt::format("the driver shows no device ({})", cuda_status(driver, status)));
  }
  Gpus gpus{.driver = cuda_driver_version(driver)};
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    int device = 0;
    std::array<char, 256> name{};
    const bool named = get_device(&device, ordinal) == 0 &&
                       get_name(name.data(), static_cast<int>(name.size()) - 1, device) == 0;
    gpus.names.emplace_back(named ? name.data() : "unnamed");
  }
  return gpus;
}

std::expected<Gpus, std::string> probe_gpus_in_child() {
  const auto result = process::capture(
      {.arguments = {std::filesystem::read_symlink("/proc/self/exe"), "doctor", "--gpus"}});
  if (!result.exit.ok()) {
    return std::unexpected("the process that asked the driver " + result.exit.describe());
  }
  Gpus gpus;
  for (const auto& line : text::split(result.output, '\n')) {
    if (line.starts_with(gpu_mark)) {
      gpus.names.push_back(line.substr(gpu_mark.size()));
    } else if (line.starts_with(driver_mark)) {
      gpus.driver = line.substr(driver_mark.size());
    } else if (line.starts_with(none_mark)) {
      return std::unexpected(line.substr(none_mark.size()));
    }
  }
  return gpus;
}

std::string describe_gpus() {
  const auto gpus = probe_gpus();
  if (!gpus) {
    return fmt::format("\n{}{}\n", none_mark, gpus.error());
  }
  auto lines = fmt::format("\n{}{}\n", driver_mark, gpus->driver);
  for (const auto& name : gpus->names) {
    lines += fmt::format("{}{}\n", gpu_mark, name);
  }
  return lines;
}

std::expected<std::string, std::string> probe_renderer(const char* library) {
  const Driver driver(library);
  if (!driver) {
    return std::unexpected(fmt::format("no EGL ({} was not found)", library));
  }
  using QueryDevices = unsigned(int, void**, int*);
  auto* get_function = driver.find<QueryDevices*(const char*)>("eglGetProcAddress");
  auto* get_display = driver.find<void*(unsigned, void*, const void*)>("eglGetPlatformDisplay");
  auto* initialise = driver.find<unsigned(void*, int*, int*)>("eglInitialize");
  auto* query = driver.find<const char*(void*, int)>("eglQueryString");
  auto* terminate = driver.find<unsigned(void*)>("eglTerminate");
  if (get_function == nullptr || get_display == nullptr || initialise == nullptr ||
      query == nullptr || terminate == nullptr) {
    return std::unexpected(fmt::format("{} is not EGL 1.5", library));
  }
  void* device = nullptr;
  int devices = 0;
  if (auto* query_devices = get_function("eglQueryDevicesEXT")) {
    query_devices(1, &device, &devices);
  }
  for (void* display : {devices > 0 ? get_display(egl_platform_device, device, nullptr) : nullptr,
                        get_display(egl_platform_surfaceless, nullptr, nullptr)}) {
    int major = 0;
    int minor = 0;
    if (display != nullptr && initialise(display, &major, &minor) != 0) {
      const char* vendor = query(display, egl_vendor);
      auto found = fmt::format("EGL {}.{} by {}", major, minor, vendor != nullptr ? vendor : "?");
      terminate(display);
      return found;
    }
  }
  return std::unexpected("EGL has no driver that works without a display");
}

}  // namespace rlbench::devices
