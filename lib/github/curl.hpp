#pragma once

#include <curl/curl.h>

namespace rlbench::github {

/// libcurl, loaded on first use. Linked in, its twenty libraries would slow every start of the
/// tool, and weigh on the fork that begins each round of a command. An installed tool gets the
/// system's, with the system's certificates, so this holds only functions that old ones have.
struct Curl {
  decltype(&curl_easy_init) init = nullptr;
  decltype(&curl_easy_cleanup) cleanup = nullptr;
  decltype(&curl_easy_setopt) set = nullptr;
  decltype(&curl_easy_perform) perform = nullptr;
  decltype(&curl_easy_getinfo) get = nullptr;
  decltype(&curl_easy_strerror) describe = nullptr;
  decltype(&curl_slist_append) append = nullptr;
  decltype(&curl_slist_free_all) free_list = nullptr;
};

/// Throws an Error when it is missing.
[[nodiscard]] const Curl& load_curl();

}  // namespace rlbench::github
