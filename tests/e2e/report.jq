# Shorthands for conditions on a JSON report. Each also works on one of its scenarios.

def scenario: if has("scenarios") then .scenarios[0] else . end;
def named($name): first(.scenarios[] | select(.name == $name));

def drill($name): first(scenario.drills[] | select(.name == $name));
def drills: [scenario.drills[].name] | unique | join(" ");
def ran($name): any(scenario.drills[]; .name == $name);

def finding($id): first(scenario.findings[] | select(.id == $id));
def ids($severity): [scenario.findings[] | select(.severity == $severity).id] | sort | join(" ");
# The errors, then the warnings in brackets: "dropped killed (no-close-notice)".
def findings: [ids("error"), (ids("warning") | splits(" ") | select(. != "") | "(\(.))")] | map(select(. != "")) | join(" ");
# `expect` names findings that must show; here no other may.
def has_only($findings): all(.scenarios[]; if .scenario.expect
  then ([.findings[].id] | sort) == (.scenario.expect.findings | sort) else true end)
  and (scenario.scenario.expect != null or findings == $findings);

# Unlike all, it is false of nothing.
def every(items; condition): [items | condition] | length > 0 and all;

# On a drill.
def event($kind): first(.events[] | select(.kind == $kind));
def logged($pattern): any(.log[]; .text | test($pattern));
