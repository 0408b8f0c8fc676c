// The fuzzer's properties in the ordinary build, which needs no clang.
#include <filesystem>
#include <random>
#include <set>

#include "fuzz/properties.hpp"
#include "report/golden.hpp"

namespace stopdrill::test {
namespace {

/// Sorted, since the order of a folder differs between machines and the mutants must not.
std::vector<std::string> inputs_of(const std::string& name) {
  std::set<std::string> inputs;
  for (const auto& file : std::filesystem::directory_iterator(SOURCE_DIR "/tests/fuzz/inputs/" + name))
    inputs.insert(contents_of(file.path()));
  return {inputs.begin(), inputs.end()};
}

/// One input with a few stretches replaced, each by part of another or by any byte.
std::string mutant_of(const std::vector<std::string>& inputs, std::mt19937& random) {
  const auto any_input = [&]() -> const std::string& { return inputs[random() % inputs.size()]; };
  const auto place_in = [&](const std::string& text) { return random() % (text.size() + 1); };
  std::string mutant = any_input();
  for (auto edits = 1 + random() % 4; edits > 0; --edits) {
    std::string patch = random() % 4 == 0 ? std::string(1, static_cast<char>(random())) : any_input();
    patch.erase(0, place_in(patch));
    patch = patch.substr(0, random() % 8);
    const std::size_t at = place_in(mutant);
    mutant.replace(at, random() % 4, patch);
  }
  return mutant;
}

}  // namespace

TEST_CASE("each property holds on its kept inputs, and on seeded mutants of them") {
  for (const auto& [name, property] : fuzz::properties) {
    std::vector<std::string> inputs = inputs_of(name);
    REQUIRE_FALSE(inputs.empty());
    const std::vector<std::string> kept = inputs;
    std::mt19937 random(1);
    while (inputs.size() < kept.size() + 3000) inputs.push_back(mutant_of(kept, random));
    for (const std::string& input : inputs) {
      INFO(name << ": " << input);
      REQUIRE_NOTHROW(property(input));
    }
  }
}

}  // namespace stopdrill::test
