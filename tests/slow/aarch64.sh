#!/usr/bin/env bash
# A cross-build for aarch64 passes the cases and the engine's property tests under qemu-user
# Needs: gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
# shellcheck source=tests/slow/support/common.sh
source "$(dirname "$0")/support/common.sh"
source "$ROOT/tests/slow/support/sysroot.sh"

cross=$ROOT/build/aarch64
sysroot=$cross/sysroot
libraries=$sysroot/usr/lib/aarch64-linux-gnu
programs=(tests/engine/{kernels,stages,moves,chains,float_chains,runs,batches}_test)

mkdir -p "$cross"
[[ -f $libraries/pkgconfig/jansson.pc ]] || fetch_sysroot "$sysroot" arm64 bookworm
cd "$cross"
[[ -f Makefile ]] || PKG_CONFIG_SYSROOT_DIR=$sysroot PKG_CONFIG_LIBDIR=$libraries/pkgconfig \
    ../../configure --quiet --host=aarch64-linux-gnu --enable-werror CFLAGS=-O2 \
    CPPFLAGS="-isystem $sysroot/usr/include" LDFLAGS="-L$libraries -Wl,-rpath-link,$libraries"
make -s -j "$(nproc)" >/dev/null
make -s -j "$(nproc)" "${programs[@]}" >/dev/null
aarch64-linux-gnu-gcc -shared -fPIC -o emulated_exec.so "$ROOT/tests/slow/support/emulated_exec.c"

EMULATOR=$(command -v qemu-aarch64)
export EMULATOR QEMU_LD_PREFIX=/usr/aarch64-linux-gnu
export QEMU_SET_ENV=LD_LIBRARY_PATH=$libraries:$cross/client/.libs
for program in "${programs[@]}"; do "$EMULATOR" "$program"; done

export NPUD_SOCKET=$WORK/socket
"$EMULATOR" -E LD_PRELOAD="$cross/emulated_exec.so" server/npud --socket "$NPUD_SOCKET" \
    --cache-dir "$WORK/cache" &
daemon=$!
trap 'kill "$daemon"; wait "$daemon"; rm -rf "$WORK"' EXIT
until [[ -S $NPUD_SOCKET ]]; do
    kill -0 "$daemon" || fail "npud did not start"
    sleep 0.1
done

# ends_with STATUS JOB
ends_with() {
    local report
    report=$("$EMULATOR" client/npuctl/.libs/npuctl --json run "$2" </dev/null) || true
    [[ $report =~ \"status\":\ ?\"([a-z0-9_]+)\" && ${BASH_REMATCH[1]} == "$1" ]] || fail "$2: $report"
    passed=$((passed + 1))
}

passed=0
for job in "$ROOT"/tests/cases/{ok,language}/*/job*.yaml; do NPUD_PERMISSIVE=1 ends_with ok "$job"; done
while read -r name status _; do
    ends_with "$status" "$ROOT/tests/cases/faults/$name/job.yaml"
done < <(tail -n +2 "$ROOT/tests/cases/faults/expected.tsv")
echo "$passed jobs ended as they should"
