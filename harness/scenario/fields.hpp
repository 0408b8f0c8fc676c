#pragma once

#include "scenario/read.hpp"
#include "scenario/scenario.hpp"

// Readers for the options that have rules of their own. Each throws the Value's error. No message shows a
// path, a header or a variable's value, since those may contain secrets.
namespace stopdrill {

std::string path_of(const Value& value);
std::string method_of(const Value& value);
void add_headers(Request& request, const Value& value);
void set_data(Request& request, const Value& value);

std::string folder_of(const Value& value);
std::string volume_of(const Value& value);
void add_variables(Program& program, const Value& value);
void add_dependencies(Scenario& scenario, const Value& value);
std::vector<Service> services_of(const Value& value);
/// Checks the options that a service has too, when it is given as the target.
void check_program(const Scenario& scenario, const Settings& settings);

std::string platform_of(const Value& value);
/// Whether the text of a pre-stop hook is meant as a duration.
bool is_wait(const std::string& text);
PreStop pre_stop_of(const Value& value);
std::vector<SignalStep> schedule_of(const Value& value);
Words drill_names();
void set_drills(Scenario& scenario, const Value& value);
FindingId finding_of(const Value& value);
Expectation expectation_of(const Value& value);

}  // namespace stopdrill
