#!/bin/sh
# Run the tests, in .venv. Arguments go to pytest.
set -eu

source=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
. "$source/scripts/environment.sh"

cd "$source"
install_into "$source/.venv" --editable ".[dev]"
# The tests read their files as UTF-8. The program that they start does not inherit this.
export PYTHONUTF8=1
exec "$programs/python$exe" -m pytest --quiet --numprocesses=auto --dist=worksteal "$@"
