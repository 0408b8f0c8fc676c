#pragma once

#include "history/result.hpp"

// Runs written out, as the drills and the judge would leave them.
namespace stopdrill::test {

/// `stopdrill-target abrupt` on a route of 300 ms. Its drills are `handler`, then `quiet`.
Result abrupt(int requests = 3);
Result drain(int requests = 3);

Run run_of(std::vector<Result> results);

/// A pass, an expected failure, an unexpected one, an inconclusive scenario, and one that could not run.
Run gate();

/// Three targets, three repeats each.
Run comparison();

/// A failure with markup, escape codes and invalid UTF-8 in every string.
Run hostile();

}  // namespace stopdrill::test
