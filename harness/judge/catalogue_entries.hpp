#pragma once

#include <span>

#include "judge/catalogue.hpp"

// The text of the catalogue. In these tables an empty cause stands for the entry's general one.
namespace stopdrill {

std::vector<Entry> request_entries();
std::vector<Entry> routing_entries();
std::vector<Entry> exit_entries();
std::vector<Entry> job_entries();

/// A number that people meet before they meet stopdrill: a curl code, a status, an exit code.
struct Symptom {
  std::string_view number;
  std::string_view title;
  std::string_view meaning;
  FindingId finding{};  ///< The one that most often lies behind it.
};

std::span<const Symptom> symptoms();

}  // namespace stopdrill
