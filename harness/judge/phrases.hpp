#pragma once

#include "judge/judged_history.hpp"
#include "text/names.hpp"

// What happened in the drills, in words.
namespace stopdrill {

/// A drill in one line. `remark` is added at the end.
std::string summary_of(const JudgedHistory& drill, Mark mark, const std::string& remark);

/// `8 empty reply (curl 52), 1 reset (excused: sent after the signal and never read)`
std::string list_outcomes(const JudgedHistory& drill, const Requests& requests, bool with_excuses = true);

/// The first few, and how many more.
std::string some_of(const std::vector<std::string>& items);

/// `exited 0`, `died of SIGTERM` or `was killed`.
inline std::string how_it_ended(const Exit& exit) { return exit.killed ? "was killed" : describe(exit); }

/// `It closed its listener 1 ms after SIGTERM, and exited 0 after 2 ms.`
std::string describe_stop(const JudgedHistory& drill);

/// What a reader must know beside the verdict: how the target was stopped, what was sent, what was not
/// tested.
std::vector<std::string> notes_on(const Result& result);

}  // namespace stopdrill
