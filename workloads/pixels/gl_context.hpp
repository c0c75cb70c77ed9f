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
  /// While one lives, the calling thread's OpenGL calls go to the context. In between, any thread
  /// may take it.
  class Use {
   public:
    explicit Use(const GlContext& context);
    Use(const Use&) = delete;
    Use& operator=(const Use&) = delete;
    Use(Use&&) = delete;
    Use& operator=(Use&&) = delete;
    ~Use();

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
