#!/usr/bin/env bash
# Jobs must run the very mixpick that planned them, so it is linked and not installed again.
set -euo pipefail
ln -s "$MIXPICK_PACKAGE" "$("$CONDA_PREFIX/bin/python" -c 'import site; print(site.getsitepackages()[0])')/"
