#pragma once

#include <exception>
#include <utility>

namespace stopdrill {

/// Keeps an exception out of a C library: catches it in the callback, and throws it when the library returns.
class CallbackGuard {
 public:
  /// Returns false if `work` threw.
  template <class Work>
  bool run(Work&& work) noexcept {
    try {
      work();
      return true;
    } catch (...) {
      if (!caught_) caught_ = std::current_exception();
      return false;
    }
  }

  void rethrow() {
    if (caught_) std::rethrow_exception(std::exchange(caught_, nullptr));
  }

 private:
  std::exception_ptr caught_;
};

}  // namespace stopdrill
