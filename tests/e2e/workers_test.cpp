#include "e2e/sandbox.hpp"

namespace stopdrill::test {
namespace {

const std::string queue = " -c 4 --enqueue 'touch {tmp}/{job}.job' ";
const std::string with_ids = R"( --job-started 'started (\d+)' --job-done 'done (\d+)' )";
const std::string without_ids = " --job-started started --job-done done ";

std::string worker(const std::string& mode) { return " -- node worker.js " + mode + " {tmp} "; }

}  // namespace

TEST_CASE_METHOD(Sandbox, "every job is accounted for by its id") {
  NEEDS("jq", "node");
  check_all({
      {queue + with_ids + worker("drain"),
       pass,
       "",
       {"Not tested: redelivery after that"},
       {R"(drill("jobs") | .in_flight == 1 and ([.requests[].job] | sort) == (.enqueued | sort))"}},
      {queue + with_ids + worker("abrupt"), fail, "job-interrupted", {"--allow job-interrupted"}},
      {"--allow job-interrupted" + queue + with_ids + worker("abrupt"), pass, "(job-interrupted)"},
      {queue + with_ids + worker("greedy"), pass, "(still-fetching)"},
  });
}

TEST_CASE_METHOD(Sandbox, "without ids, starts are counted against ends") {
  NEEDS("jq", "node");
  check_all({
      {queue + without_ids + worker("drain")},
      {queue + without_ids + worker("abrupt"), fail, "job-interrupted", {"jobs could only be counted"}},
  });
}

TEST_CASE_METHOD(Sandbox, "with no job caught in flight, the likely cause is named") {
  NEEDS("jq", "node");
  check_all({
      {"--start-timeout 2s --job-started began --job-done ended" + queue + worker("drain"),
       inconclusive,
       "",
       {"No log line matched --job-started"}},
      {"--timeout 1s --job-started started --job-done ended" + queue + worker("drain"),
       inconclusive,
       "",
       {"no log line matched --job-done"}},
      {queue + with_ids + worker("drain") + "0", inconclusive, "", {"longer jobs"}},
      {"--start-timeout 500ms" + queue + with_ids + "-- sleep 600", inconclusive, "", {"buffered"}},
  });
}

TEST_CASE_METHOD(Sandbox, "an enqueue command that fails or hangs is not blamed on the worker") {
  NEEDS("jq", "node");
  check_all({
      {"--enqueue 'echo no $((40 + 2)) queue; exit 5'" + with_ids + worker("drain"),
       cannot_run,
       "",
       {"--enqueue exited 5", "no 42 queue"}},
      {"--enqueue 'sleep 600' --timeout 300ms" + with_ids + worker("drain"),
       cannot_run,
       "",
       {"--enqueue did not finish"}},
  });
}

TEST_CASE_METHOD(Sandbox, "a broker that dies is not blamed on the worker") {
  NEEDS("jq", "redis-cli", "redis-server", "rq");
  write("dying.yaml", R"(
services:
  redis: {command: [redis-server, --bind, 127.0.0.1, --port, "{port}", --save, "", --dir, "{tmp}"]}
command: [rq, worker, --url, "redis://{redis}"]
enqueue: rq enqueue --url redis://{redis} os.system 'echo job {job} started; redis-cli -p {redis.port} shutdown'
job-started: '^job (\d+) started'
job-done: '^job (\d+) done'
concurrency: 2
)");
  check({"dying.yaml", cannot_run, "", {"the service redis exited 0 while it was needed"}});
}

TEST_CASE_METHOD(Sandbox, "a service that does not come up exits 4") {
  NEEDS("jq");
  const std::string target = "command: stopdrill-target drain\nstart-timeout: 500ms\n";
  write("exits.yaml", target + "services: {db: {command: 'false'}}\n");
  write("mute.yaml", target + "services: {db: {command: sleep 600, ready-log: ready}}\n");
  check_all({
      {"exits.yaml", cannot_run, "", {"the service db exited 1"}},
      {"mute.yaml", cannot_run, "", {"no line that matches 'ready'"}},
  });
}

TEST_CASE_METHOD(Sandbox, "a Python worker that does not flush its output is still heard") {
  NEEDS("jq", "/usr/bin/python3");
  launcher = "env -u PYTHONUNBUFFERED";
  write("worker.py", "import time\nprint('started')\ntime.sleep(600)\n");
  check({"--drill quiet --timeout 300ms" + queue + without_ids + "-- /usr/bin/python3 worker.py",
         inconclusive,
         "",
         {"no log line matched --job-done"}});
}

}  // namespace stopdrill::test
