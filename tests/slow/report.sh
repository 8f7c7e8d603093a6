#!/usr/bin/env bash
# report.html draws, zooms and keeps text as text, in headless Chromium
# Needs: chromium
# shellcheck source=tests/slow/support/common.sh
source "$(dirname "$0")/support/common.sh"

export XDG_CACHE_HOME=$WORK/cache

# check JOB: opens its report with support/report.js added, which leaves its verdict in the title.
check() {
    local folder

    folder=$(mktemp -d -p "$WORK")
    "$BUILD/client/npuctl/npuctl" profile --private --output "$folder" "$@"
    {
        echo '<!DOCTYPE html><script>errors = []; onerror = (text) => errors.push(text)</script>'
        cat "$folder"/OPPROF_*/report.html
        echo "<script>$(<"$ROOT/tests/slow/support/report.js")</script>"
    } >"$folder/test.html"
    # Chromium's own sandbox does not start as root, or in most containers.
    chromium --headless --no-sandbox --disable-gpu --disable-background-networking \
        --user-data-dir="$WORK/chromium" --window-size=1280,900 \
        --dump-dom "file://$folder/test.html" 2>/dev/null >"$folder/dom.html"
    expect '<title>passed' grep -o -m 1 '<title>[^<]*' "$folder/dom.html"
}

cp -r "$ROOT/tests/cases/ok/vector_add" "$WORK/odd"
sed -i 's|public @[a-z_]*|public @"</title></script><img src=x>"|' "$WORK/odd/kernel.ttir"
sed -i 's|$| # </script><img src=x><!--|' "$WORK/odd/kernel.py"

check "$WORK/odd/job.yaml" --grid 20000
check "$ROOT/tests/cases/ok/flash_attention/job.yaml"
