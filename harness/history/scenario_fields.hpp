#pragma once

#include <boost/describe/class.hpp>

#include "scenario/scenario.hpp"

// The fields of a Scenario, as fields.hpp has those of the rest of a Run.
namespace stopdrill {

BOOST_DESCRIBE_STRUCT(Variable, (), (name, value))
BOOST_DESCRIBE_STRUCT(Program, (),
                      (command, image, env, cwd, before, port, init, entrypoint, volumes, network, user,
                       workdir, mounts_tmp))
BOOST_DESCRIBE_STRUCT(Service, (), (name, program, ready_log))
BOOST_DESCRIBE_STRUCT(Dependency, (), (name, address))
BOOST_DESCRIBE_STRUCT(SignalStep, (), (signal, after))
BOOST_DESCRIBE_STRUCT(PreStop, (), (sleep, command, get))
BOOST_DESCRIBE_STRUCT(Expectation, (), (verdict, findings, outcomes))
BOOST_DESCRIBE_STRUCT(Substitution, (), (name, value, before, after))
BOOST_DESCRIBE_STRUCT(Request, (), (path, method, headers, data, data_file, expect_status, expect_body))
BOOST_DESCRIBE_STRUCT(Manifest, (), (file, container, options, variables))
BOOST_DESCRIBE_STRUCT(Scenario, (),
                      (name, file, notes, doubts, manifest, substitutions, target, unix_socket, ready,
                       ready_headers, start_timeout, via, dependencies, services, protocol, requests, timeout,
                       concurrency, tls, cacert, cert, key, platform, signals, schedule, at, grace, hold, lag,
                       pre_stop, enqueue, job_started, job_done, recover, drills, all_drills, strict, allow,
                       max_exit, expect_log, after, repeat, expect))

}  // namespace stopdrill
