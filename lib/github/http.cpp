#include "lib/github/http.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <new>

#include "lib/github/curl.hpp"
#include "lib/process/command.hpp"
#include "lib/process/interrupt.hpp"
#include "lib/text/text.hpp"

namespace rlbench::github {
namespace {

// GitHub gives up on a request after 10 s.
constexpr long timeout_seconds = 30;
// A page of 100 comments of the largest size is under half of it.
constexpr curl_off_t max_body_bytes = curl_off_t{64} << 20U;

void throw_if_interrupted() { process::wait_for({}, process::Clock::now()); }

std::size_t on_body(const char* data, std::size_t /*one*/, std::size_t bytes, void* body) {
  static_cast<std::string*>(body)->append(data, bytes);
  return bytes;
}

int on_progress(void* /*unused*/, curl_off_t /*to_get*/, curl_off_t /*got*/, curl_off_t /*to_send*/,
                curl_off_t /*sent*/) {
  try {
    throw_if_interrupted();
    return 0;
  } catch (const std::exception&) {  // It must not pass through libcurl.
    return 1;
  }
}

std::size_t on_header(const char* data, std::size_t /*one*/, std::size_t bytes, void* response) {
  constexpr std::string_view blanks = " \t\r\n";
  const std::string_view line(data, bytes);
  auto& headers = static_cast<Response*>(response)->headers;
  if (line.starts_with("HTTP/")) {
    headers.clear();  // Those so far were a proxy's, or of an interim answer.
  } else if (const auto colon = line.find(':'); colon != std::string_view::npos) {
    const auto name = text::lower(std::string(line.substr(0, colon)));
    const auto end = line.find_last_not_of(blanks) + 1;
    const auto start = std::min(line.find_first_not_of(blanks, colon + 1), end);
    headers.emplace(name, line.substr(start, end - start));
  }
  return bytes;
}

}  // namespace

std::string Response::header(std::string_view name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? std::string() : found->second;
}

Response perform(const HttpRequest& request) {
  const auto& curl = load_curl();
  // A connection of its own: on a reused one that breaks, libcurl would send a POST again.
  const std::unique_ptr<CURL, decltype(Curl::cleanup)> owner(curl.init(), curl.cleanup);
  CURL* handle = owner.get();
  if (handle == nullptr) {
    throw std::bad_alloc();
  }
  std::unique_ptr<curl_slist, decltype(Curl::free_list)> headers(nullptr, curl.free_list);
  for (const auto& header : request.headers) {
    headers.reset(curl.append(headers.release(), header.c_str()));
  }
  Response response;
  std::array<char, CURL_ERROR_SIZE> reason{};
  curl.set(handle, CURLOPT_URL, request.url.c_str());
  // Before 7.85 libcurl does not know this one. Api admits no other protocol either.
  curl.set(handle, CURLOPT_PROTOCOLS_STR, "http,https");
  curl.set(handle, CURLOPT_CUSTOMREQUEST, request.method.c_str());
  curl.set(handle, CURLOPT_HTTPHEADER, headers.get());
  curl.set(handle, CURLOPT_TIMEOUT, timeout_seconds);
  curl.set(handle, CURLOPT_MAXFILESIZE_LARGE, max_body_bytes);
  curl.set(handle, CURLOPT_ERRORBUFFER, reason.data());
  curl.set(handle, CURLOPT_WRITEFUNCTION, on_body);
  curl.set(handle, CURLOPT_WRITEDATA, &response.body);
  curl.set(handle, CURLOPT_HEADERFUNCTION, on_header);
  curl.set(handle, CURLOPT_HEADERDATA, &response);
  curl.set(handle, CURLOPT_XFERINFOFUNCTION, on_progress);
  curl.set(handle, CURLOPT_NOPROGRESS, 0L);
  if (!request.body.empty()) {
    curl.set(handle, CURLOPT_POSTFIELDS, request.body.c_str());
  }
  if (const auto authorities = process::variable("SSL_CERT_FILE"); !authorities.empty()) {
    curl.set(handle, CURLOPT_CAINFO, authorities.c_str());
  }
  const CURLcode code = curl.perform(handle);
  throw_if_interrupted();
  if (code != CURLE_OK) {
    return {.body = reason.front() == '\0' ? curl.describe(code) : reason.data()};
  }
  long status = 0;
  curl.get(handle, CURLINFO_RESPONSE_CODE, &status);
  response.status = static_cast<int>(status);
  return response;
}

}  // namespace rlbench::github
