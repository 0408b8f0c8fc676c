#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <fstream>

#include "os/folder.hpp"
#include "os/loop.hpp"
#include "os/port.hpp"
#include "os/processes.hpp"
#include "support/catch.hpp"

namespace stopdrill {
namespace {

TEST_CASE("an address survives its raw form, and a mapped one is plain IPv4") {
  const auto [address, text] = GENERATE(table<Address, std::string>({
      {{.port = 80}, "127.0.0.1:80"},
      {{AF_INET6, "::1", 443}, "[::1]:443"},
      {Address::unix_path("/run/a.sock"), "unix:/run/a.sock"},
      {Address::unix_path("@abstract"), "unix:@abstract"},
  }));
  CHECK(address.text() == text);
  CHECK(Address::from(address.raw().storage, address.raw().size) == address);

  const auto mapped = Address{AF_INET6, "::ffff:127.0.0.1", 80}.raw();
  CHECK(Address::from(mapped.storage, mapped.size) == Address{.port = 80});
}

TEST_CASE("a Unix path that is too long is refused, not cut") {
  CHECK_THROWS(Address::unix_path(std::string(200, 'x')).raw());
}

TEST_CASE("ports that are held at once differ") {
  const std::array<Port, 300> ports;
  std::set<int> numbers;
  for (const Port& port : ports) numbers.insert(port.number());
  CHECK(numbers.size() == ports.size());
}

TEST_CASE("a folder is removed with its locked parts, but not what it links to") {
  namespace fs = std::filesystem;
  const fs::path root = fs::temp_directory_path() / ("os-test-" + random_name());
  fs::create_directories(root / "doomed/locked");
  fs::create_directories(root / "kept");
  std::ofstream(root / "doomed/locked/file") << "text";
  std::ofstream(root / "kept/file") << "text";
  fs::create_directory_symlink(root / "kept", root / "doomed/link");
  fs::permissions(root / "doomed/locked", fs::perms::none);

  remove_folder(root / "doomed");
  CHECK_FALSE(fs::exists(root / "doomed"));
  CHECK(read_start(root / "kept/file", 2) == "te");
  fs::remove_all(root);
}

TEST_CASE("a process tree is read from proc, and one that has gone is empty") {
  const int shell = ::fork();
  if (shell == 0) {
    ::setsid();
    ::execl("/bin/sh", "sh", "-c", "trap : USR1; sleep 600; true", nullptr);
    ::_exit(127);
  }
  Loop loop;
  CHECK(loop.within(30s, [&] {
    const auto children = children_of(shell);
    return children.size() == 1 && command_of(children[0]) == "sleep 600";
  }));
  const auto tree = descendants_of(::getpid());
  CHECK((tree.size() == 2 && tree[0] == shell));
  CHECK(children_by_scan(shell) == children_of(shell));
  CHECK(status_of(shell).catches(SIGUSR1));
  CHECK_FALSE(status_of(shell).catches(SIGUSR2));
  CHECK_FALSE(status_of(shell).blocks(SIGUSR2));

  ::kill(-shell, SIGKILL);
  ::waitpid(shell, nullptr, 0);
  CHECK(command_of(shell).empty());
  CHECK(children_of(shell).empty());
  CHECK(status_of(shell).state == 'Z');
}

TEST_CASE("a timer fires once, for its last setting") {
  Loop loop;
  int fired = 0, cleared_fired = 0;
  Timer timer(loop, [&] { ++fired; });
  Timer cleared(loop, [&] { ++cleared_fired; });
  cleared.set(0ms);
  cleared.clear();
  timer.set(0ms);
  timer.set(5ms);
  CHECK(loop.within(30s, [&] { return fired > 0; }));
  CHECK_FALSE(loop.within(20ms, [&] { return fired > 1 || cleared_fired > 0; }));
}

TEST_CASE("a watch calls while its descriptor is ready, and may end itself") {
  std::array<int, 2> ends{};
  REQUIRE(::pipe(ends.data()) == 0);
  const Fd in(ends[0]), out(ends[1]);
  REQUIRE(::write(out.get(), "abcd", 4) == 4);

  Loop loop;
  std::string got;
  std::optional<Watch> watch;
  watch.emplace(loop, in.get(), Watch::readable, [&](auto) {
    if (char byte = 0; ::read(in.get(), &byte, 1) == 1) got += byte;
    if (got.size() == 3) watch.reset();
  });
  CHECK(loop.within(30s, [&] { return !watch; }));
  loop.pass(5ms);
  CHECK(got == "abc");
}

TEST_CASE("a cancelled loop unwinds") {
  Cancel cancel = false;
  Loop loop(&cancel);
  Timer timer(loop, [&] { cancel = true; });
  timer.set(1ms);
  CHECK_THROWS_AS(loop.pass(30s), Cancelled);
}

}  // namespace
}  // namespace stopdrill
