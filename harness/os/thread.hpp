#pragma once

#include <system_error>
#include <thread>

namespace stopdrill {

/// Starts a thread. If the process limit allows no more, the result is not joinable and `work` does not run.
template <class Work>
std::jthread try_thread(const Work& work) {
  try {
    return std::jthread(work);
  } catch (const std::system_error&) {
    return {};
  }
}

}  // namespace stopdrill
