#pragma once

#include <set>
#include <span>

#include "history/history.hpp"
#include "scenario/scenario.hpp"

namespace stopdrill {

/// A response's HTTP status and, for gRPC, its own.
using Answer = std::pair<int, std::optional<int>>;

inline Answer answer_of(const Work& work) { return {work.status, work.grpc_status}; }

/// `500`, or `grpc-status 14`.
std::string show(const Answer& answer);

/// How the target answers when nothing disturbs it.
struct Baseline {
  std::set<Answer> answers;              ///< Empty if it never did.
  std::optional<Prefix> body;            ///< Set if the body is the same each time.
  std::optional<std::uint32_t> wording;  ///< Set if that is.
  /// Other wordings that more than one instance gave to work in flight, which chance does not do.
  std::set<std::uint32_t> rewordings;
  Duration latency{};   ///< Until the response begins.
  Duration quickest{};  ///< Until it ends.
  std::uint64_t length = 0;
  bool steady_length = false;  ///< The bodies are about equally long.
  bool loses = false;          ///< It hangs up on requests even so.
  bool endless = false;        ///< Only a shutdown ends the response.
  std::string problem;         ///< Why nothing can pass on it, and what to change.

  /// From the `quiet` drill, which may not have ended yet.
  static Baseline of(const Scenario& scenario, const History* quiet);

  void find_rewordings(std::span<History* const> histories);

  bool accepts_status(const Scenario& scenario, const Work& work) const;
  bool accepts_body(const Scenario& scenario, const Work& work) const;
  /// Whether a body's length is no further from the baseline's than clocks and ids could put it.
  bool accepts_length(const Work& work) const;
  bool is_reworded(const Work& work) const { return work.wording && rewordings.contains(*work.wording); }
};

}  // namespace stopdrill
