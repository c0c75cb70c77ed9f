#include "lib/github/curl.hpp"

#include <dlfcn.h>

#include "lib/error/error.hpp"

namespace rlbench::github {
namespace {

template <typename Function>
void find(void* library, const char* name, Function& function) {
  function = library == nullptr ? nullptr : reinterpret_cast<Function>(::dlsym(library, name));
  if (function == nullptr) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): the tool has one thread
    throw Error(std::string("cannot load libcurl: ") + ::dlerror(),
                "install libcurl 7.85 or later");
  }
}

Curl load() {
  void* library = ::dlopen("libcurl.so.4", RTLD_NOW);
  Curl curl;
  find(library, "curl_easy_init", curl.init);
  find(library, "curl_easy_cleanup", curl.cleanup);
  find(library, "curl_easy_setopt", curl.set);
  find(library, "curl_easy_perform", curl.perform);
  find(library, "curl_easy_getinfo", curl.get);
  find(library, "curl_easy_nextheader", curl.next_header);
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
