#pragma once

#include <string>

namespace stopdrill {

std::string options_page();
std::string man_page();
std::string bash_completion();
std::string zsh_completion();

}  // namespace stopdrill
