#!/usr/bin/env bash
# each libFuzzer target for FUZZ_SECONDS (600) under ASan and UBSan; FUZZ_TARGETS chooses some
# Needs: clang libclang-rt-dev
# shellcheck source=tests/slow/support/common.sh
source "$(dirname "$0")/support/common.sh"

# What the runs learn, and any input that fails, stay in this folder. Once a failure is mended, add
# its input to tests/fuzz/corpus.
FUZZ=$ROOT/build/fuzz

if [[ ! -f $FUZZ/Makefile ]]; then
    mkdir -p "$FUZZ"
    (cd "$FUZZ" && "$ROOT/configure" --quiet --enable-fuzzers CC=clang CFLAGS='-O1 -g1 -w')
fi
make -s -C "$FUZZ" built-sources

# Cache entries are of one build only, so their seeds are made afresh: without their headers.
seed_cache() {
    local kernel entry
    for kernel in "$ROOT"/tests/{service,chip}/kernels/*.ttir "$ROOT"/tests/cases/ok/{softmax,welford}/kernel.ttir; do
        XDG_CACHE_HOME=$WORK "$BUILD/client/npuctl/npuctl" check --private "$kernel" >/dev/null
    done
    for entry in "$WORK"/npud/*/*; do
        tail -c +41 "$entry" >"$1/$(basename "$entry")"
    done
}

# Locations are most of a kernel's text. The committed corpus has some, and these seeds do without.
seed_ttir() {
    local kernel
    find "$ROOT"/{tests,bench/jobs} -name '*.ttir' -size -24k | while read -r kernel; do
        sed -E '/^#loc/d; s/ loc\(("[^"]*"\()?#loc[0-9]*\)?\)//g' "$kernel" >"$1/$(cksum <"$kernel" | tr ' ' -)"
    done
}

fuzz() {
    local target=$1

    "$FUZZ/tests/fuzz/${target}_fuzz" -max_total_time="${FUZZ_SECONDS:-600}" -max_len=16384 \
        -timeout=120 -rss_limit_mb=4096 -artifact_prefix="$FUZZ/$target-" "$FUZZ/corpus/$target" \
        "$ROOT/tests/fuzz/corpus/$target" >"$FUZZ/$target.log" 2>&1 ||
        fail "$target: $(tail -n 40 "$FUZZ/$target.log")"
    echo "$target: $(grep '^Done' "$FUZZ/$target.log")"
}

read -ra targets <<<"${FUZZ_TARGETS:-frame tensor cache ttir}"
for target in "${targets[@]}"; do
    make -s -C "$FUZZ" -j "$(nproc)" "tests/fuzz/${target}_fuzz"
    mkdir -p "$FUZZ/corpus/$target"
    case $target in
    cache) seed_cache "$FUZZ/corpus/$target" ;;
    ttir) seed_ttir "$FUZZ/corpus/$target" ;;
    esac
done

# A fuzzer has one thread, so each core takes a target.
export FUZZ ROOT
export -f fuzz fail
# shellcheck disable=SC2016 # for the inner shell
printf '%s\n' "${targets[@]}" | xargs -n 1 -P "$(nproc)" bash -c 'fuzz "$0"'
