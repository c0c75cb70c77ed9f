#include "lib/github/curl.hpp"

#include <dlfcn.h>

#include <string>

#include "lib/error/error.hpp"

namespace rlbench::github {
namespace {

Error cannot_load(const std::string& reason) {
  return Error("cannot load libcurl, which is needed to reach GitHub: " + reason,
               "install your system's curl package, which brings libcurl.so.4");
}

// NOLINTNEXTLINE(concurrency-mt-unsafe): the tool has one thread
std::string loader_complaint() { return ::dlerror(); }

void* open_library() {
  if (void* library = ::dlopen("libcurl.so.4", RTLD_NOW)) {
    return library;
  }
  const auto reason = loader_complaint();
  // On Debian and Ubuntu, git brings this one.
  if (void* library = ::dlopen("libcurl-gnutls.so.4", RTLD_NOW)) {
    return library;
  }
  throw cannot_load(reason);
}

template <typename Function>
void find(void* library, const char* name, Function& function) {
  function = reinterpret_cast<Function>(::dlsym(library, name));
  if (function == nullptr) {
    throw cannot_load(loader_complaint());
  }
}

Curl load() {
  void* library = open_library();
  Curl curl;
  find(library, "curl_easy_init", curl.init);
  find(library, "curl_easy_cleanup", curl.cleanup);
  find(library, "curl_easy_setopt", curl.set);
  find(library, "curl_easy_perform", curl.perform);
  find(library, "curl_easy_getinfo", curl.get);
  find(library, "curl_easy_strerror", curl.describe);
  find(library, "curl_slist_append", curl.append);
  find(library, "curl_slist_free_all", curl.free_list);
  return curl;
}

}  // namespace

const Curl& load_curl() {
  static const Curl curl = load();
  return curl;
}

}  // namespace rlbench::github
