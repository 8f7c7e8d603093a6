#!/usr/bin/env bash
# one user's latency and share of the cores beside another's endless kernels; wants a quiet machine
# shellcheck source=tests/slow/support/common.sh
source "$(dirname "$0")/support/common.sh"

((EUID == 0)) || skip "only root can connect as two users"
make -s -C "$BUILD" tests/service/fairness
"$BUILD/tests/service/fairness"
