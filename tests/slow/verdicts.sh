#!/usr/bin/env bash
# npud's memory verdicts agree with the real compilers' on the kernels of $CHECKOUTS
# shellcheck source=tests/slow/support/common.sh
source "$(dirname "$0")/support/common.sh"

# A record that is kept spares the real compilers the next time.
record=${VERDICT_RECORD:-$ROOT/build/verdicts}
compilers=${COMPILERS:-$ROOT/build/compilers}
half=${HALF:-closed}
read -ra checkouts <<<"${CHECKOUTS:-}"
declare -A back_ends=([cann-8.5]=1.0.0 [cann-9.0]=1.1.0 [cann-9.1]=1.2.0)

install_compiler() {
    python3 -m venv "$compilers/$1"
    "$compilers/$1/bin/pip" install --quiet "ascendnpu-ir==${back_ends[$1]}" triton-ascend==3.2.0 \
        numpy pybind11 PyYAML setuptools
}

survey() {
    "$ROOT/dev" python "$ROOT/tests/verdicts/survey.py" "$compilers" "$1" "$half" "${checkouts[@]}" "${@:2}"
}

((${#checkouts[@]})) || skip "this needs CHECKOUTS, a list of folders with Triton kernels in them"
for toolchain in "${!back_ends[@]}"; do
    [[ -d $compilers/$toolchain ]] || install_compiler "$toolchain"
done

a2=cann-9.1,Ascend910B3
survey "$record" --every 2 --also cann-9.0,Ascend910B3 --also cann-8.5,Ascend910B3
survey "$record" --every 13 --also $a2,ask=sync \
    --also $a2,ask=sync,inject_barrier_all=True --also $a2,ask=sync,inject_block_all=True
survey "$record" --every 8 --also $a2,multibuffer=False \
    --also $a2,enable_auto_bind_sub_block=False,set_workspace_multibuffer=2 \
    --also $a2,limit_auto_multi_buffer_only_for_local_buffer=True,enable_ubuf_saving=True
survey "$record/950" --kernels 36 --with-dots 12 --target cann-9.1,Ascend910_9589

status=0
for each in "$record" "$record/950"; do
    "$ROOT/dev" python "$ROOT/tests/verdicts/score.py" "$each" "$half" || status=1
done
((status == 0)) || fail "a figure is below its target"
