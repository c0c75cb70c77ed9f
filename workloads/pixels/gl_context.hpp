#pragma once

#include <cstdint>

namespace rlbench::pixels {

enum class Device : std::uint8_t {
  any,       ///< The first GPU that has OpenGL, or else software.
  software,  ///< Mesa's renderer on the CPU.
};

/// An OpenGL context with no window, through EGL.
class GlContext {
 public:
  /// While a CurrentScope exists, the calling thread's OpenGL calls go to the context. Between
  /// scopes, any thread may take the context.
  class CurrentScope {
   public:
    explicit CurrentScope(const GlContext& context);
    CurrentScope(const CurrentScope&) = delete;
    CurrentScope& operator=(const CurrentScope&) = delete;
    CurrentScope(CurrentScope&&) = delete;
    CurrentScope& operator=(CurrentScope&&) = delete;
    ~CurrentScope();

   private:
    void* display_;
  };

  explicit GlContext(Device device);
  GlContext(const GlContext&) = delete;
  GlContext& operator=(const GlContext&) = delete;
  GlContext(GlContext&&) = delete;
  GlContext& operator=(GlContext&&) = delete;
  ~GlContext();

 private:
  void* display_;
  void* context_;
};

}  // namespace rlbench::pixels
