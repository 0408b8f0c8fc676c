#pragma once

#include <boost/describe/class.hpp>
#include <boost/describe/members.hpp>
#include <type_traits>

#include "history/result.hpp"
#include "history/scenario_fields.hpp"

// The fields of a Run. One that is named here is masked, written to JSON in this order, and read back.
namespace stopdrill {

BOOST_DESCRIBE_STRUCT(Ruling, (), (outcome, lost, excuse))
BOOST_DESCRIBE_STRUCT(Work, (),
                      (curl, status, job, by_replacement, hold, reused, sent, read, settled, released,
                       answered, ended, ending, grpc_status, close_code, length, digest, normalized_digest,
                       lacks, adds, body_matched, event_stream, close_notice, unprocessed, upstream_reset,
                       detail))
BOOST_DESCRIBE_STRUCT(JudgedWork, (Ruling, Work), ())
BOOST_DESCRIBE_STRUCT(Event, (), (at, kind, detail))
BOOST_DESCRIBE_STRUCT(Exit, (), (code, signal, after, killed, out_of_memory))
BOOST_DESCRIBE_STRUCT(LogLine, (), (at, text, cut))
BOOST_DESCRIBE_STRUCT(Prefix, (), (length, digest))
BOOST_DESCRIBE_STRUCT(DrillSpec, (), (name, signal, repeat, at, attempt, again, longer, controls))
BOOST_DESCRIBE_STRUCT(DrillRecord, (DrillSpec),
                      (exit, alone, proxied, container, has_socket_evidence, listener, setup_failure, events,
                       asleep, awake, tree, survivors, open_connections, log, log_omitted, enqueued, prefixes,
                       tokens))
BOOST_DESCRIBE_STRUCT(JudgedDrill, (DrillRecord), (mark, summary, drain_shown, requests))
BOOST_DESCRIBE_STRUCT(Finding, (),
                      (id, severity, drills, message, evidence, runtime, cause, fix, drill_index, repeats))
BOOST_DESCRIBE_STRUCT(Result, (),
                      (verdict, final_verdict, reason, drain_shown, findings, notes, unmet, error, error_log,
                       took, scenario, drills))
BOOST_DESCRIBE_STRUCT(Run, (), (verdict, version, started, took, comparison, interrupted, scenarios))

template <class T>
concept Record = boost::describe::has_describe_members<T>::value;

template <class T>
concept Optional = std::is_same_v<T, std::optional<typename T::value_type>>;

template <class T>
concept List = std::is_same_v<T, std::vector<typename T::value_type>>;

/// Calls `visit` with the `name` and member `pointer` of each field, those of a base first.
template <Record T>
void for_each_field(auto&& visit) {
  using namespace boost::describe;
  boost::mp11::mp_for_each<describe_members<T, mod_public | mod_inherited>>(visit);
}

/// Calls `visit` with every string in `value`, and the innermost record that holds it.
template <class T>
void for_each_string(T& value, auto&& visit, const auto& holder) {
  using Plain = std::remove_const_t<T>;
  if constexpr (std::is_same_v<Plain, std::string>) {
    visit(value, holder);
  } else if constexpr (Record<Plain>) {
    for_each_field<Plain>([&](auto field) { for_each_string(value.*field.pointer, visit, value); });
  } else if constexpr (List<Plain>) {
    for (auto& item : value) for_each_string(item, visit, holder);
  } else if constexpr (Optional<Plain>) {
    if (value) for_each_string(*value, visit, holder);
  }
}

void for_each_string(auto& record, auto&& visit) { for_each_string(record, visit, record); }

}  // namespace stopdrill
