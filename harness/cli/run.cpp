#include "cli/commands.hpp"
#include "cli/execute.hpp"
#include "scenario/load.hpp"

namespace stopdrill {

int run(const Arguments& arguments) {
  return execute(load_scenarios(arguments.operands, arguments.settings), arguments, false);
}

}  // namespace stopdrill
