#include "scenario/schema.hpp"

#include <iostream>

#include "cli/commands.hpp"
#include "text/error.hpp"

namespace stopdrill {

int schema() {
  if (!(std::cout << scenario_schema() << std::flush)) throw cannot_run("cannot write to standard output");
  return 0;
}

}  // namespace stopdrill
