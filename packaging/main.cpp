#include <filesystem>
#include <fstream>
#include <iostream>

#include "generate.hpp"

int main(int argc, char** argv) {
  using namespace stopdrill;
  if (argc != 2) {
    std::cerr << "usage: generate FOLDER\n";
    return 2;
  }
  const auto write = [&](const char* name, const std::string& text) {
    if (std::ofstream(std::filesystem::path(argv[1]) / name) << text << std::flush) return true;
    std::cerr << "generate: cannot write " << name << '\n';
    return false;
  };
  const bool written = write("options.md", options_page()) && write("stopdrill.1", man_page()) &&
                       write("stopdrill.bash", bash_completion()) && write("_stopdrill", zsh_completion());
  return written ? 0 : 1;
}
