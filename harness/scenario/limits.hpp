#pragma once

#include <cstddef>

#include "text/duration.hpp"

// Input above these limits is refused before anything starts. docs/scenarios.md states them.
namespace stopdrill::limits {

constexpr std::size_t mebibyte = std::size_t{1} << 20;

constexpr int concurrency = 50'000;
constexpr int repeat = 1'000;
constexpr int jobs = 1'000;
constexpr Duration duration = 24h;
constexpr std::size_t data = 16 * mebibyte;
constexpr std::size_t all_data = 256 * mebibyte;  ///< Each scenario holds its own copy.

constexpr std::size_t file_size = mebibyte;
constexpr std::size_t nesting = 64;
constexpr std::size_t values = 100'000;              ///< In one file, with its aliases expanded.
constexpr std::size_t expanded_size = 2 * mebibyte;  ///< Likewise.
constexpr std::size_t matrix = 1'000;
constexpr std::size_t scenarios = 10'000;

}  // namespace stopdrill::limits
