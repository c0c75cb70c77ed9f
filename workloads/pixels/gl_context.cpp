#include "workloads/pixels/gl_context.hpp"

#define EGL_NO_PLATFORM_SPECIFIC_TYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <span>
#include <string_view>

#include "lib/error/error.hpp"

namespace rlbench::pixels {
namespace {

constexpr EGLint most_devices = 64;

Error egl_error(std::string_view action) {
  return Error(
      fmt::format("cannot render pixels: EGL failed to {} (error {:#x})", action, eglGetError()),
      "install Mesa or the GPU's OpenGL driver; `rlbench doctor` shows what is found");
}

EGLContext make_context(EGLDisplay display) {
  // MuJoCo draws into a framebuffer of its own, so any configuration with desktop OpenGL will do.
  constexpr std::array<EGLint, 5> wanted{EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE,
                                         EGL_OPENGL_BIT, EGL_NONE};
  EGLConfig config = nullptr;
  EGLint found = 0;
  if (eglChooseConfig(display, wanted.data(), &config, 1, &found) == EGL_FALSE || found == 0 ||
      eglBindAPI(EGL_OPENGL_API) == EGL_FALSE) {
    return EGL_NO_CONTEXT;
  }
  return eglCreateContext(display, config, EGL_NO_CONTEXT, nullptr);
}

bool works(EGLDisplay display) {
  if (display == EGL_NO_DISPLAY || eglInitialize(display, nullptr, nullptr) == EGL_FALSE) {
    return false;
  }
  EGLContext context = make_context(display);
  return context != EGL_NO_CONTEXT && eglDestroyContext(display, context) == EGL_TRUE;
}

bool is_software(EGLDeviceEXT device) {
  const auto describe = reinterpret_cast<PFNEGLQUERYDEVICESTRINGEXTPROC>(
      eglGetProcAddress("eglQueryDeviceStringEXT"));
  const char* extensions = describe != nullptr ? describe(device, EGL_EXTENSIONS) : nullptr;
  return extensions != nullptr && std::string_view(extensions).contains("EGL_MESA_device_software");
}

/// It is never terminated, since EGL gives all its users in a process the same handle.
EGLDisplay find_display(Device wanted) {
  std::array<EGLDeviceEXT, most_devices> found{};
  EGLint count = 0;
  const auto list =
      reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"));
  if (list == nullptr || list(most_devices, found.data(), &count) == EGL_FALSE) {
    throw egl_error("list its devices");
  }
  const auto devices = std::span(found).first(static_cast<std::size_t>(count));
  const auto software = std::ranges::stable_partition(devices, std::not_fn(is_software));
  for (EGLDeviceEXT device : wanted == Device::software ? std::span(software) : devices) {
    if (EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
        works(display)) {
      return display;
    }
  }
  throw egl_error(wanted == Device::software ? "find Mesa's software renderer"
                                             : "find a device with OpenGL");
}

}  // namespace

GlContext::GlContext(Device device)
    : display_(find_display(device)), context_(make_context(display_)) {
  if (context_ == EGL_NO_CONTEXT) {
    throw egl_error("make a context");
  }
}

GlContext::~GlContext() { eglDestroyContext(display_, context_); }

GlContext::CurrentScope::CurrentScope(const GlContext& context) : display_(context.display_) {
  // The choice of OpenGL over OpenGL ES is each thread's own.
  if (eglBindAPI(EGL_OPENGL_API) == EGL_FALSE ||
      eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context.context_) == EGL_FALSE) {
    throw egl_error("give this thread the context");
  }
}

GlContext::CurrentScope::~CurrentScope() {
  eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
}

}  // namespace rlbench::pixels
