#include <sched.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <thread>

#include "os/folder.hpp"
#include "os/processes.hpp"
#include "support/catch.hpp"

namespace stopdrill {
namespace {
namespace fs = std::filesystem;
using Folders = std::vector<std::string>;

TEST_CASE("the cgroups of a controller are found in either version") {
  CHECK(cgroup_folders("cpu", "0::/a/b:c\n") ==
        Folders{"/sys/fs/cgroup/a/b:c", "/sys/fs/cgroup/a", "/sys/fs/cgroup"});
  CHECK(cgroup_folders("cpu", "3:cpuset:/x\n2:cpu,cpuacct:/a\n0::/y\n") ==
        Folders{"/sys/fs/cgroup/cpu,cpuacct/a", "/sys/fs/cgroup/cpu,cpuacct"});
  CHECK(cgroup_folders("pids", "0::/\n") == Folders{"/sys/fs/cgroup"});
  CHECK(cgroup_folders("pids", "") == Folders{"/sys/fs/cgroup"});
}

TEST_CASE("the usable processors are the fewest that a quota or the affinity allows") {
  const fs::path root = fs::temp_directory_path() / ("os-test-" + random_name());
  for (const auto& [file, text] : {std::pair("new/cpu.max", "50000 100000\n"),
                                   {"new-free/cpu.max", "max 100000\n"},
                                   {"old/cpu.cfs_quota_us", "25000\n"},
                                   {"old/cpu.cfs_period_us", "100000\n"},
                                   {"old-free/cpu.cfs_quota_us", "-1\n"},
                                   {"old-free/cpu.cfs_period_us", "100000\n"}}) {
    fs::create_directories((root / file).parent_path());
    std::ofstream(root / file) << text;
  }
  CHECK(usable_processors({root / "new-free", root / "new"}) == 0.5);
  CHECK(usable_processors({root / "old", root / "new"}) == 0.25);
  CHECK(usable_processors({root / "new-free", root / "old-free", root / "none"}) == usable_processors({}));
  fs::remove_all(root);

  double when_pinned = 0;
  std::jthread([&] {
    cpu_set_t one{};
    CPU_SET(::sched_getcpu(), &one);
    ::sched_setaffinity(0, sizeof one, &one);
    when_pinned = usable_processors({});
  }).join();
  CHECK(when_pinned == 1);
}

}  // namespace
}  // namespace stopdrill
