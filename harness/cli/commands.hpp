#pragma once

#include <string>

// The subcommands. Each returns the exit code, or throws an Error.
namespace stopdrill {

struct Arguments;
struct Outputs;

int run(const Arguments& arguments);
int compare(const Arguments& arguments);
int demo();
int init(const Arguments& arguments);
int schema();

/// An empty topic lists the findings.
int explain(const std::string& topic);

/// Makes reports again from a JSON report.
int report(const std::string& json_path, const Outputs& outputs);

}  // namespace stopdrill
