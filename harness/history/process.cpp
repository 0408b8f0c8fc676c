#include "history/process.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <sstream>

namespace stopdrill {
namespace {

// Commands are cut only between words: part of a secret would not be recognised as one.
std::vector<std::string> words_in(const std::string& command) {
  std::istringstream text(command);
  return {std::istream_iterator<std::string>(text), {}};
}

std::string without_folder(const std::string& path) { return path.substr(path.rfind('/') + 1); }

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool is_interpreter(const std::string& path) {
  std::string name = without_folder(path);
  name.erase(name.find_last_not_of("0123456789.") + 1);
  return is_among(name, {"python", "pypy", "node", "nodejs", "ruby", "java", "php", "perl", "sh", "dash",
                         "bash", "ash", "zsh"});
}

/// The first word after an interpreter's own options; empty if there is none.
std::string script_in(const std::vector<std::string>& words) {
  for (std::size_t i = 1; i < words.size(); ++i) {
    const bool takes_value = is_among(words[i], {"-W", "-X", "-r", "--require", "--import", "--loader", "-cp",
                                                 "-classpath", "--class-path", "--add-opens", "-o"});
    // Python starts a worker with `-c from multiprocessing.spawn import ...`.
    const bool is_keyword = is_among(words[i], {"from", "import", "exec"});
    if (takes_value)
      ++i;
    else if (!words[i].starts_with('-') && !is_keyword)
      return without_folder(words[i]);
  }
  return "";
}

}  // namespace

std::string runtime_name(Runtime runtime) {
  static const std::map<Runtime, std::string> spellings{
      {Runtime::unknown, "Any runtime"},
      {Runtime::go, "Go"},
      {Runtime::node, "Node"},
      {Runtime::python, "Python"},
      {Runtime::jvm, "Java"},
      {Runtime::ruby, "Ruby"},
      {Runtime::cpp, "C++"},
      {Runtime::apache, "Apache"},
      {Runtime::celery, "Celery"},
      {Runtime::grpc, "gRPC"},
      {Runtime::haproxy, "HAProxy"},
      {Runtime::hypercorn, "Hypercorn"},
      {Runtime::php_fpm, "PHP-FPM"},
      {Runtime::puma, "Puma"},
      {Runtime::rq, "RQ"},
      {Runtime::sidekiq, "Sidekiq"},
      {Runtime::spring, "Spring Boot"},
      {Runtime::uwsgi, "uWSGI"},
  };
  return spellings.contains(runtime) ? spellings.at(runtime) : name_of(runtime);
}

bool Process::is_wrapper() const {
  return runtime == Runtime::shell || runtime == Runtime::npm || runtime == Runtime::init;
}

bool Process::has_own_handler(Signal signal) const {
  return handles_signal && runtime != Runtime::go && runtime != Runtime::node && runtime != Runtime::ruby &&
         (runtime != Runtime::python || signal != Signal::interrupt);
}

const Process* server_in(const std::vector<Process>& tree) {
  const auto found = std::ranges::find_if_not(tree, &Process::is_wrapper);
  return found != tree.end() ? &*found : tree.empty() ? nullptr : &tree.front();
}

std::string program_of(const Process& process) {
  const auto words = words_in(process.command);
  if (words.empty()) return "";
  return is_interpreter(words[0]) ? script_in(words) : without_folder(words[0]);
}

std::string short_command(const Process& process) {
  const auto words = words_in(process.command);
  if (words.empty()) return "a process";
  std::string second;
  if (is_interpreter(words[0]))
    second = script_in(words);
  else if (words.size() > 1 && !words[1].starts_with('-'))
    second = words[1];
  const bool runs_text = process.runtime == Runtime::shell && words.size() > 1 && words[1] == "-c";
  return without_folder(words[0]) + (runs_text ? " -c" : "") + (second.empty() ? "" : " " + second);
}

std::string short_name(const Process& process) {
  return short_command(process) + " (pid " + std::to_string(process.pid) + ")";
}

}  // namespace stopdrill
