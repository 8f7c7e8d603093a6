#!/bin/sh
# Holds the units to systemd's own checks, and starts npud by socket activation.
: "${srcdir:?}" "${bindir:?}" # from "make check"

command -v systemd-analyze >/dev/null || exit 77
# shellcheck source=tests/support/script.sh
. "$srcdir/tests/support/script.sh"

# The check wants the programs to exist, so it is shown the ones that were built.
sed -e "s|$bindir/npud|$PWD/server/npud|" -e 's|/bin/kill|/bin/true|' systemd/npud.service \
    >"$work/npud.service"
cp "$srcdir/systemd/npud.socket" "$work"
complaints=$(systemd-analyze verify --man=no --recursive-errors=no "$work/npud.service" \
    "$work/npud.socket" 2>&1) || fail "verify: $complaints"
[ -z "$complaints" ] || fail "verify: $complaints"
systemd-analyze security --offline=yes --threshold=20 "$work/npud.service" ||
    fail "the exposure is over 2.0"

mkdir -p "$work/root/etc"
systemd-sysusers --dry-run --root="$work/root" - <"$srcdir/systemd/npud.conf" 2>&1 |
    grep "Creating user 'npud'" || fail "the sysusers file makes no user"

systemd-socket-activate --listen="$work/socket" server/npud --cache-dir "$work/cache" &
daemon=$!
until [ -S "$work/socket" ]; do sleep 0.05; done
client/npuctl/npuctl run --socket "$work/socket" "$srcdir/examples/vector_add/job.yaml"
kill "$daemon"
wait "$daemon" || fail "npud did not stop cleanly"
daemon=
[ -S "$work/socket" ] || fail "npud removed a socket that is systemd's"
