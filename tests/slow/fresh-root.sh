#!/usr/bin/env bash
# the README's two commands, in a minimal Debian 12 that has no compiler and no Python
# Needs: debootstrap git
# shellcheck source=tests/slow/support/common.sh
source "$(dirname "$0")/support/common.sh"
source "$ROOT/tests/slow/support/root.sh"

mapfile -t commands < <(awk '/^```/ { if (block++) exit; next } block' "$ROOT/README.md")
((${#commands[@]} == 2)) || fail "the README does not start with two commands"

copy_checkout "$WORK/checkout"
make_root "$WORK/root"
mv "$WORK/checkout" "$WORK/root/root/npud"
! in_root "$WORK/root" 'command -v gcc make python3' || fail "the root is not minimal"

for command in "${commands[@]}"; do
    echo "== $command"
    in_root "$WORK/root" "cd ~/npud; $command" || fail "$command"
done
