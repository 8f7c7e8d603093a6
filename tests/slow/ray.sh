#!/usr/bin/env bash
# a sweep over two Ray nodes, one of which is killed in the middle of a job
# Needs: iproute2 procps python3-venv
# shellcheck source=tests/slow/support/common.sh
source "$(dirname "$0")/support/common.sh"

VENV=$ROOT/build/slow/ray-venv
ISOLATED=(unshare --mount --pid --fork --kill-child --mount-proc)

# Ray probes addresses as it starts, so it gets a network that has nothing but loopback.
if [[ ${1:-} != --isolated ]]; then
    "${ISOLATED[@]}" --net true || skip "this needs the superuser, with network namespaces"
    if [[ ! -x $VENV/bin/ray ]]; then
        python3 -m venv "$VENV"
        mapfile -t extra < <(python3 -c 'import sys, tomllib
print(*tomllib.load(sys.stdin.buffer)["project"]["optional-dependencies"]["ray"], sep="\n")' \
            <"$ROOT/pyproject.toml")
        "$VENV/bin/pip" install --quiet "${extra[@]}"
    fi
    "${ISOLATED[@]}" --net timeout 900 bash "$0" --isolated
    exit
fi
[[ $(ip -o link | cut -d ' ' -f 2) == lo: ]] || fail "this network has more than loopback"
ip link set lo up

unset NPUD_SOCKET RAY_ADDRESS
export RAY_USAGE_STATS_ENABLED=0 RAY_TMPDIR=$WORK PYTHONPATH=$ROOT/client/python HOME=$WORK
export XDG_CACHE_HOME=$WORK/cache
# On a busy machine, a node may be slow to start.
export RAY_raylet_start_wait_time_s=300 RAY_agent_register_timeout_ms=300000
export RAY_worker_niceness=0
ADDRESS=127.0.0.1:6379
cd "$WORK"
# Without this file, Ray's head asks the clouds' metadata services, even with its statistics off.
echo 'max_workers: 1' >ray_bootstrap_config.yaml
RAY_AUTH_TOKEN=$(python3 -c 'import secrets; print(secrets.token_hex())')
export RAY_AUTH_MODE=token RAY_AUTH_TOKEN
mkdir jobs
cp -r "$ROOT/tests/cases/ok" jobs/ok
rm jobs/ok/*/job.*.yaml
cp -r "$ROOT/examples/vector_add" jobs/wrong
sed -i 's/expect: sum.npy/expect: x.npy/' jobs/wrong/job.yaml

# Each node has its own processes and cache, and cannot see the jobs. $! is then its keeper.
start_node() {
    # shellcheck disable=SC2016 # for the inner shell
    XDG_CACHE_HOME=$WORK/$1-cache "${ISOLATED[@]}" sh -c 'mount -t tmpfs none jobs && "$@"' sh \
        "$VENV/bin/ray" start --block --num-cpus 1 --object-store-memory 100000000 \
        --disable-usage-stats --node-ip-address 127.0.0.1 "${@:2}" >"$1.log" 2>&1 &
    until grep -qs 'Ray runtime started' "$1.log"; do
        kill -0 $! || fail "$(cat "$1.log")"
        sleep 0.2
    done
}
start_node head --head --port "${ADDRESS#*:}" --include-dashboard false
start_node doomed --address "$ADDRESS"
keeper=$!
doomed=$(pgrep --parent "$keeper")

choices=(jobs --soc 'Ascend910B1,Ascend910B4' -O 'multibuffer=true,false')
"$VENV/bin/python" -m npud.sweep "${choices[@]}" --address "$ADDRESS" --junit cluster.xml \
    >cluster.txt 2>cluster.log &
sweep=$!

# Once the node has finished some jobs, one is frozen, so it cannot have ended when the node dies.
freeze_a_job() {
    local job
    (($(find doomed-cache -type f | wc -l) >= 4)) &&
        job=$(pgrep --ns "$doomed" --nslist pid --oldest npuctl) &&
        kill -STOP "$job" && sleep 0.2 && grep -q stopped "/proc/$job/status"
}
until freeze_a_job 2>/dev/null; do
    kill -0 "$sweep" || fail "the sweep ended before the second node could be caught at work"
    sleep 0.02
done
kill -KILL "$doomed"

status=0
wait "$sweep" || status=$?
cat cluster.log
tail -n 1 cluster.txt
grep -q "will be retried" cluster.log || fail "Ray had nothing to run again"
((status == 1)) || fail "the sweep ended with $status, not for its one wrong job"
"$VENV/bin/python" -m npud.sweep "${choices[@]}" >local.txt || true
diff local.txt cluster.txt || fail "the cluster's table is not the local one"

"$VENV/bin/python" - "$(find jobs -name 'job*.yaml' | wc -l)" <<'EOF'
import sys
from collections import Counter
from xml.etree import ElementTree

suite = ElementTree.parse("cluster.xml").find("testsuite")
names = [(case.get("classname"), case.get("name")) for case in suite]
nodes = Counter(node.get("value") for node in suite.iterfind(".//property[@name='node']"))
print(len(names), "cases, by node:", *nodes.values())
assert len(names) == len(set(names)) == 4 * int(sys.argv[1])
assert len(nodes) == 2
assert suite.get("errors") == "0"
assert len(suite.findall("testcase/failure[@type='mismatch']")) == 4
EOF
