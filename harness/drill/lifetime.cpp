// A lifetime up to the stop; lifetime_stop.cpp has the rest.
#include "drill/lifetime.hpp"

#include "text/error.hpp"
#include "text/printable.hpp"

namespace stopdrill {

Lifetime::Lifetime(const DrillContext& brief)
    : brief(brief),
      scenario(brief.scenario),
      order(brief.step.order),
      known(brief.step.known),
      platform(platform_named(scenario.platform)),
      loop(&brief.cancel),
      expected_lines_(scenario.expect_log.begin(), scenario.expect_log.end()) {
  static_cast<DrillSpec&>(recorder.history) = order;
  recorder.history.traits = traits_of(order.name);
  recorder.history.container = !scenario.target.image.empty();
}

void Lifetime::prepare() {
  site_ = std::make_unique<Dependencies>(loop, recorder, brief.guardian, scenario, brief.waiting);
  brief.waiting("the first instance to be ready");
  loop.until(brief.may_start, Instant::max(), 5ms);
  place_ = site_->new_place();
  brief.waiting("--before to finish");
  place_->prepare(scenario.start_timeout);
}

void Lifetime::start(bool serves) {
  brief.waiting("the target to start");
  instance_ = place_->start(serves);
  instance_->log().on_line = [this](const Log::Line& line) { read_line(line); };
  // A container may have spoken while it was being started.
  for (const Log::Line& line : instance_->log().lines()) read_line(line);
  recorder.note(exited_ ? EventKind::replaced : EventKind::started);
}

void Lifetime::replace() {
  keep_log();
  instance_.reset();
  start(false);
}

void Lifetime::announce_ready(bool ignores_port) {
  ready_ = true;
  recorder.note(EventKind::ready);
  if (instance_->shares_network()) contested_ = instance_->listeners();
  std::erase_if(contested_, [&](const Socket& listener) { return place_->owns(listener.local); });
  brief.ready({ignores_port, !contested_.empty()});
  recorder.history.tree = survey(*instance_, order.signal);
}

std::unique_ptr<Client> Lifetime::open_client(Route route) {
  return Client::open({loop, recorder, scenario, std::move(route),
                       [this](const std::string& text) { return place_->fill(text); }});
}

void Lifetime::read_line(const Log::Line& line) {
  const bool expecting = (signalled_ || hook_acts_) && !exited_ && matched_lines_ < expected_lines_.size();
  if (!expecting && !on_line) return;
  const std::string text = printable(line.text);
  if (expecting && expected_lines_[matched_lines_].find(text))
    recorder.note(EventKind::log_matched, scenario.expect_log[matched_lines_++]);
  if (on_line) on_line(recorder.at(line.at), text);
}

void Lifetime::check_alive(Instance& instance) {
  site_->check();
  const auto& ending = instance.ending();
  if (!ending || (hook_acts_ && !exited_ && &instance == instance_.get())) return;
  std::string message =
      std::string(exited_ || &instance != instance_.get() ? "the replacement " : "the target ") +
      describe(ending->exit) + (ending->exit.out_of_memory ? ", out of memory," : "") +
      (ready_ ? " before it was signalled" : " before it was ready");
  loop.within(100ms, [&] { return instance.gone().has_value(); });
  if (!instance.gone() && ending->exit.code == 0)
    message += ". It left processes behind: run it in the foreground";
  throw cannot_run(message, instance.log().tail());
}

bool Lifetime::await(const std::string& what, Duration span, const std::function<bool()>& done,
                     Duration tick) {
  brief.waiting(what);
  bool met = false;
  loop.within(
      span, [&] { return instance_->ending() || site_->is_broken() || (met = done()); }, tick);
  check_alive(*instance_);
  return met;
}

void Lifetime::keep_log() {
  History& history = recorder.history;
  const Log& log = instance_->log();
  history.log_omitted += log.omitted();
  for (const Log::Line& line : log.lines())
    history.log.push_back({recorder.at(line.at), line.text, line.cut});
}

History Lifetime::history() {
  keep_log();
  on_line = nullptr;
  expected_lines_.clear();
  return std::move(recorder.history);
}

}  // namespace stopdrill
