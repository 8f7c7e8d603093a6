#!/usr/bin/env bash
# 200 clients make 100,000 mixed launches; as root, under five uids
# shellcheck source=tests/slow/support/common.sh
source "$(dirname "$0")/support/common.sh"

make -s -C "$BUILD" tests/service/load_test
LOAD_CLIENTS=200 LOAD_LAUNCHES=100000 CK_TIMEOUT_MULTIPLIER=4 "$BUILD/tests/service/load_test"
