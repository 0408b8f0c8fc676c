#include "drill/lifetime.hpp"

#include <filesystem>

#include "text/error.hpp"
#include "text/printable.hpp"

namespace stopdrill {

Lifetime::Lifetime(const DrillContext& context)
    : context(context),
      scenario(context.scenario),
      spec(context.planned.spec),
      prior(context.planned.prior),
      loop(&context.cancel),
      expected_lines_(scenario.expect_log.begin(), scenario.expect_log.end()) {
  static_cast<DrillSpec&>(recorder.history) = spec;
  recorder.history.container = context.target.offers().isolation;
}

void Lifetime::prepare() {
  environment_ = dependencies_->new_environment();
  context.waiting("--before to finish");
  environment_->run_before(scenario.start_timeout);
}

void Lifetime::start(bool serves, LineReader reader) {
  line_reader_ = std::move(reader);
  start_instance(serves);
  recorder.note(EventKind::started);
}

void Lifetime::replace() {
  record_log();
  supervisor_.reset();
  instance_.reset();
  replaced_ = true;
  start_instance(false);
  recorder.note(EventKind::replaced);
}

void Lifetime::start_instance(bool serves) {
  context.waiting("the target to start");
  instance_ = environment_->start(serves, [this](const Log::Line& line) { read_line(line); });
  supervisor_ = supervise(*instance_);
}

std::unique_ptr<Supervisor> Lifetime::supervise(Instance& instance) {
  return Supervisor::of({loop, recorder, scenario, *environment_, instance, context.waiting});
}

void Lifetime::announce_ready(bool ignores_port) {
  ready_ = true;
  recorder.note(EventKind::ready);
  if (instance_->shares_network()) exclusive_listeners_ = instance_->listeners();
  std::erase_if(exclusive_listeners_,
                [&](const Socket& listener) { return environment_->owns(listener.local); });
  context.ready({ignores_port, !exclusive_listeners_.empty()});
  record_processes();
}

std::unique_ptr<Client> Lifetime::open_client(Route route) {
  return Client::open({loop, recorder, scenario, std::move(route),
                       [this](const std::string& text) { return environment_->fill(text); }});
}

void Lifetime::read_line(const Log::Line& line) {
  const bool expecting = is_stopping() && matched_lines_ < expected_lines_.size();
  if (!expecting && !line_reader_) return;
  const std::string text = printable(line.text);
  if (expecting && expected_lines_[matched_lines_].find(text))
    recorder.note(EventKind::log_matched, scenario.expect_log[matched_lines_++]);
  if (line_reader_) line_reader_(recorder.at(line.at), text);
}

void Lifetime::check_alive(Instance& instance) {
  dependencies_->check();
  const auto& ending = instance.ending();
  const bool is_first = !replaced_ && &instance == instance_.get();
  if (!ending || (is_first && is_stopping())) return;
  std::string message = (is_first ? "the target " : "the replacement ") + describe(ending->exit) +
                        (ending->exit.out_of_memory ? ", out of memory," : "") +
                        (ready_ ? " before it was signalled" : " before it was ready");
  loop.within(100ms, [&] { return instance.gone().has_value(); });
  if (!instance.gone() && ending->exit.code == 0)
    message += ". It left processes behind: run it in the foreground";
  throw cannot_run(message, instance.log().tail());
}

bool Lifetime::await(const std::string& what, Duration span, const std::function<bool()>& done,
                     Duration tick) {
  context.waiting(what);
  bool met = false;
  loop.within(
      span, [&] { return instance_->ending() || dependencies_->is_broken() || (met = done()); }, tick);
  check_alive(*instance_);
  return met;
}

void Lifetime::await_exit(const Supervisor::ExitOptions& options) {
  supervisor_->await_exit(options);
  dependencies_->check();
}

void Lifetime::check_cleanup() {
  if (scenario.after.empty()) return;
  context.waiting("--after to finish");
  const HookResult result = environment_->run_shell(scenario.after, scenario.baseline_timeout());
  dependencies_->check();
  if (!result.failure.empty()) recorder.note(EventKind::after_failed, result.failure_with_output());
}

void Lifetime::record_log() {
  History& history = recorder.history;
  const Log& log = instance_->log();
  history.log_omitted += log.omitted();
  for (const Log::Line& line : log.lines())
    history.log.push_back({recorder.at(line.at), line.text, line.cut});
}

History Lifetime::take_history() {
  record_log();
  line_reader_ = nullptr;
  expected_lines_.clear();
  return std::move(recorder.history);
}

bool Lifetime::failed_early() const {
  return supervisor_ && !replaced_ &&
         (!ready_ || (instance_->ending() && supervisor_->phase() == Supervisor::Phase::running));
}

void Lifetime::clean_up() {
  // A kill is quicker, but could leave a lock in state that outlives the instance.
  const bool leaves_nothing = context.target.offers().isolation
                                  ? scenario.target.volumes.empty()
                                  : !scenario.services.empty() && has_own_state(scenario);
  if (!leaves_nothing && !instance_->gone()) {
    context.waiting("the target to exit");
    supervisor_->stop_unrecorded(context.stop_signal);
  }
  supervisor_.reset();
  instance_.reset();
  if (std::error_code gone; std::filesystem::is_socket(socket_file_, gone))
    std::filesystem::remove(socket_file_, gone);
  for (const Socket& listener : exclusive_listeners_) {
    const auto is_free = [&address = listener.local] {
      if (address.is_unix() || can_rebind(address)) return true;
      Sockets::of()->clear_time_wait(address.port);
      return can_rebind(address);
    };
    // Where both ends closed at once, the kernel keeps ours from being used again for a second.
    loop.within(3s, is_free);
  }
}

}  // namespace stopdrill
