# shellcheck shell=sh
# Sourced by tests that are scripts. $work, and the process in $daemon, go when the test ends.
set -eu

work=$(mktemp -d)
daemon=
trap '[ -z "$daemon" ] || kill "$daemon"; rm -rf "$work"' EXIT

fail() {
    echo "FAIL: $*" >&2
    exit 1
}
