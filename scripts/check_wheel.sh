#!/usr/bin/env bash
# Installs the wheel in dist/, and then the last commit by `pip install git+file://`, each in a new environment
# outside the checkout, and uses them. With `wheel` or `git` it checks only that one.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

check() {
  local environment=$scratch/$1
  python3 -m venv "$environment"
  "$environment/bin/python" -m pip install --quiet --disable-pip-version-check "$2"

  "$environment/bin/python" - <<'PYTHON'
import pyarrow.compute
import thresher as th

double = th.udf(return_type=int)(lambda values: pyarrow.compute.multiply(values, 2))
th.from_pydict({"n": [20, 1]}).select(double(th.col("n"))).write_parquet("doubled.parquet")
PYTHON
  [[ $("$environment/bin/thresher" --format json -c "SELECT sum(n) AS n FROM 'doubled.parquet'") == '[{"n":42}]' ]]
  rm doubled.parquet

  local runtimes='^\s*lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.so'
  if ldd "$environment/bin/thresher" "$environment"/lib/python*/site-packages/thresher/_engine*.so |
    grep ' => ' | grep -Ev "$runtimes| => $environment/"; then
    echo "These libraries are not in the environment" >&2
    exit 1
  fi
  echo "Installed from $2, and used"
}

[[ ${1:-wheel} != wheel ]] || check wheel "$(ls "$checkout"/dist/thresher-*.whl)"
[[ ${1:-git} != git ]] || check git "git+file://$checkout"
