#!/usr/bin/env bash
# make distcheck, then a kernel run by what the tarball installs
# Needs: git
# shellcheck source=tests/slow/support/common.sh
source "$(dirname "$0")/support/common.sh"

read -ra flags <<<"${CONFIGURE_FLAGS:-}"
copy_checkout "$WORK/checkout"
cd "$WORK/checkout"
autoreconf --install
./configure --quiet
make -j "$(nproc)" distcheck DISTCHECK_CONFIGURE_FLAGS="${flags[*]}"

tar -C "$WORK" -xf npud-*.tar.gz
cd "$WORK"/npud-*/
left_out=$(git -C "$WORK/checkout" ls-files -- . ':!.gitignore' | while read -r file; do
    [[ -e $file ]] || echo "$file"
done)
[[ -z $left_out ]] || fail "the tarball lacks $left_out"

mkdir -p build/release
(cd build/release && ../../configure --quiet --prefix="$WORK/prefix" "${flags[@]}")
make -C build/release -j "$(nproc)" install
expect '^ok: ' env -i HOME="$WORK" "$WORK/prefix/bin/npuctl" run --private \
    examples/vector_add/job.yaml
