#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "history/result.hpp"
#include "text/count.hpp"

// The words that the reports share. They may quote the target, so each format must still escape them.
namespace stopdrill {

/// `+12 ms`, `-1.5 s`
std::string offset(Duration since_signal);

/// `exit 0`, `died of SIGTERM`, `killed`
std::string ending(const Exit& exit);

/// `ok`, `-`, `warn`, `FAIL`
std::string_view word_for(Mark mark);

enum class Standing { pass, fail, inconclusive, error, interrupted, compared };

/// What the scenario or run means for the gate.
Standing standing(const Result& result);
Standing standing(const Run& run);
/// What a comparison shows: the verdict before `expect`, or an error.
Standing observed_standing(const Result& result);

/// `PASS`, `FAIL`, `INCONCLUSIVE`, `ERROR`
std::string_view word_for(Standing standing);

/// Whether there is nothing for the user to act on.
bool is_settled(const Result& result);

/// `dropped, crashed`, or `fail, as expected: dropped`.
std::string gist(const Result& result);

/// `GET /slow on 127.0.0.1:8080, through nginx`
std::string subject(const Result& result);

/// What follows the run's standing: `in 1.2 s: 8 passed, 1 failed`.
std::string tally(const Run& run);

/// `dropped`, `slow-exit (warning)`
std::string title(const Finding& finding);

/// A finding's evidence, how often it showed, its cause and its fix: a paragraph each.
std::vector<std::string> account(const Result& result, const Finding& finding);

/// The error, the reason for the verdict, what `expect` missed, and the notes: a paragraph each.
std::vector<std::string> remarks(const Result& result);

}  // namespace stopdrill
