#!/usr/bin/env bash
# Every part of gpu.py in turn, on $PYTHON or else python3. Arguments go to each part.
set -euo pipefail
part() { "${PYTHON:-python3}" "$(dirname "$0")/gpu.py" "$@"; }

part check "$@"
failed=0
for name in {chronos,moirai}-{training,forecasting} hours moirai-{mixed11,mixplus} scout; do
    part "$name" "$@" || failed=1
done
exit $failed
