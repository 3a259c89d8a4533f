"""Make: the targets whose names say that they check something."""

import re

from prove_it.starter.project import Project, Stack

MAKEFILES = ("GNUmakefile", "[Mm]akefile")
TARGETS = ("lint", "vet", "format-check", "fmt-check", "check-format", "typecheck", "check", "test", "tests")
RULE = re.compile(r"(?m)^([\w -]++)::?+(?!=)(.*+(?>(?:\n\t.*+)*))")


def detect(project: Project) -> Stack | None:
    if not project.has(*MAKEFILES):
        return None
    rules = RULE.findall(project.text(*MAKEFILES))
    # A target that calls verify.sh would never end.
    found = {target for targets, recipe in rules if "verify.sh" not in recipe for target in targets.split()}
    return Stack("Make", "make", {f"make-{target}": f"make {target}" for target in TARGETS if target in found})
