"""Go: the standard tools, and golangci-lint where it is set up."""

from prove_it.starter.project import Project, Stack


def detect(project: Project) -> Stack | None:
    if not project.has("go.mod"):
        return None
    # gofmt lists the files that it would change, and exits 0.
    checks = {"format": "bash -o pipefail -c 'gofmt -l . | diff /dev/null -'", "vet": "go vet ./..."}
    if project.has("vendor"):
        del checks["format"]
    if project.has(".golangci.*") or project.runs("golangci-lint"):
        checks["lint"] = "golangci-lint run"
    return Stack("Go", "go", checks | {"tests": "go test ./..."}, 'GOCACHE="${TMPDIR:-/tmp}/go-build-$UID"')
