#include "e2e/sandbox.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "os/folder.hpp"

namespace stopdrill::test {
namespace fs = std::filesystem;

Sandbox::Sandbox() : folder(fs::canonical(fs::temp_directory_path()) / ("e2e-" + random_name())) {
  fs::create_directories(folder + "/tmp");
  // PostgreSQL, and the test of an ordinary user, come here under another name than root's.
  for (const std::string& path : {folder, folder + "/tmp"}) fs::permissions(path, fs::perms(0755));
  fs::copy(SOURCE_DIR "/tests/e2e/servers", folder);
}

Sandbox::~Sandbox() { remove_folder(folder); }

std::string Sandbox::read(const std::string& name) const { return read_start(folder + "/" + name); }

void Sandbox::write(const std::string& name, const std::string& text) const {
  std::ofstream(folder + "/" + name) << text;
}

std::unique_ptr<Job> Sandbox::start(const std::string& command) const {
  return std::make_unique<Job>(command, [this] {
    if (::chdir(folder.c_str()) != 0) ::_exit(126);
    ::setenv("TMPDIR", (folder + "/tmp").c_str(), 1);
    ::setenv("PATH", fmt::format("{}:{}:/usr/sbin", BINARY_DIR, std::getenv("PATH")).c_str(), 1);
    ::setenv("SOURCE", SOURCE_DIR, 1);
    ::setenv("BUILD", BINARY_DIR, 1);
    ::setenv("PYTHONDONTWRITEBYTECODE", "1", 1);
    if (prepare) prepare();
  });
}

Ended Sandbox::shell(const std::string& command) const {
  Ended ended = start(command)->wait();
  INFO("$ " << command << "\n" << ended.out << ended.err);
  check_nothing_left();
  CHECK_FALSE(ended.says("Sanitizer"));
  CHECK_FALSE(ended.says("runtime error:"));
  return ended;
}

std::string Sandbox::output_of(const std::string& command) const {
  const Ended ended = start(command)->wait();
  INFO("$ " << command << "\n" << ended.out << ended.err);
  REQUIRE(ended.code == 0);
  return ended.out;
}

Ended Sandbox::check(const Row& row) const {
  fs::remove(folder + "/run.json");
  const std::string command = "exec " + launcher + " stopdrill run --json run.json " + row.arguments;
  Ended ended = shell(command);
  INFO("$ " << command << "\n" << ended.out << ended.err);
  CHECK(ended.code == row.code);
  for (const std::string& part : row.says) {
    CAPTURE(part);
    CHECK(ended.says(part));
  }
  if (row.code == bad_input) return ended;

  const char* verdict = row.code == pass ? "pass" : row.code == fail ? "fail" : "inconclusive";
  check_report(fmt::format(R"(.verdict == "{}" and has_only("{}"))", verdict, row.findings));
  for (const std::string& condition : row.holds) check_report(condition);
  return ended;
}

void Sandbox::check_all(const std::vector<Row>& rows) const {
  for (const Row& row : rows) check(row);
}

void Sandbox::check_report(const std::string& condition, const std::string& file) const {
  write("condition.jq", "include \"report\"; " + condition);
  const Ended jq = start("exec jq -L \"$SOURCE/tests/e2e\" -f condition.jq " + file)->wait();
  CAPTURE(condition);
  CHECK(jq.out + jq.err == "true\n");
}

void Sandbox::check_nothing_left() const {
  CHECK_THAT(Job::strays(), Catch::Matchers::Equals(""));
  for (const auto& entry : fs::directory_iterator(folder + "/tmp"))
    CHECK_THAT(entry.path().filename().string(), !Catch::Matchers::StartsWith("stopdrill"));
}

void Sandbox::build_images() const {
  // IMAGES_FROM lets a sanitizer build use the plain program, whose runtime needs no privileges.
  output_of(R"(
    from=${IMAGES_FROM:-$BUILD} stamp=$BUILD/images.stamp
    exec 9>>"$stamp" && flock 9
    [ -s "$stamp" ] && [ "$stamp" -nt "$from/stopdrill-target" ] &&
      docker image inspect stopdrill-example:exec stopdrill-example:shell stopdrill-example:stopsignal && exit
    "$SOURCE/scripts/images" "$from" && echo built >"$stamp")");
}

}  // namespace stopdrill::test
