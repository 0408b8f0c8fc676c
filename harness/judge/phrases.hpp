#pragma once

#include "judge/judged_history.hpp"
#include "text/count.hpp"

// The wording that checks share.
namespace stopdrill {

/// `8 empty reply (curl 52), 1 reset (curl 56, excuse: closing-race)`
std::string tally(const JudgedHistory& drill, const Requests& requests, bool with_excuses = true);

/// The first few, and how many more.
std::string some_of(const std::vector<std::string>& items);

/// `exited 0`, `died of SIGTERM` or `was killed`.
std::string how_it_ended(const Exit& exit);

/// `It closed its listener 1 ms after SIGTERM, and exited 0 after 2 ms.`
std::string story_of(const JudgedHistory& drill);

}  // namespace stopdrill
