"""Whether a run ended in a way that its user could act on."""

from collections.abc import Collection

from ..product import BAD_OPTIONS, COULD_NOT_RUN, FAIL, INCONCLUSIVE, PASS, Run

_NAMES = {
    PASS: "pass",
    FAIL: "fail",
    BAD_OPTIONS: "refused",
    INCONCLUSIVE: "inconclusive",
    COULD_NOT_RUN: "could not run",
    None: "hung",
}


def named(codes: Collection[int | None]) -> str:
    return " or ".join(_NAMES.get(code, f"exit {code}") for code in codes)


def reason(run: Run) -> str:
    """What the run gave as the cause of its result."""
    if not run.scenarios:
        return "".join(run.output.strip().splitlines()[-1:])
    scenario = run.scenarios[0]
    errors = [finding["id"] for finding in scenario["findings"] if finding["severity"] == "error"]
    return str(scenario["error"] or ", ".join(errors) or scenario["reason"])


def described(run: Run) -> str:
    return named([run.code]) if run.code == PASS else f"{named([run.code])}: {reason(run)}"


def is_clear(run: Run, codes: Collection[int]) -> bool:
    return run.code in codes and bool(reason(run))
