#pragma once

#include "options.hpp"

// One file each. The result is the exit code; commands.cpp has the names and the options.
namespace stopdrill::target {

int abrupt(const Options& options);
int panic(const Options& options);
int unawaited(const Options& options);
int cancel(const Options& options);
int deaf(const Options& options);
int sleepy(const Options& options);
int drain(const Options& options);
int deadline(const Options& options);
int lame_duck(const Options& options);
int prefork(const Options& options);
int handoff(const Options& options);

int registered(const Options& options);
int stale(const Options& options);

int worker_abrupt(const Options& options);
int worker_unsubscribe(const Options& options);
int worker_drain(const Options& options);

}  // namespace stopdrill::target
