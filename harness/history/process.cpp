#include "history/process.hpp"

#include <algorithm>

namespace stopdrill {

bool Process::is_wrapper() const {
  return runtime == Runtime::shell || runtime == Runtime::npm || runtime == Runtime::init;
}

bool Process::has_own_handler(Signal signal) const {
  return handles_signal && runtime != Runtime::go && runtime != Runtime::node && runtime != Runtime::ruby &&
         (runtime != Runtime::python || signal != Signal::interrupt);
}

const Process* server_in(const std::vector<Process>& tree) {
  const auto found = std::ranges::find_if_not(tree, &Process::is_wrapper);
  return found != tree.end() ? &*found : tree.empty() ? nullptr : &tree.front();
}

}  // namespace stopdrill
