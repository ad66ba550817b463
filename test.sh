#!/bin/sh
# Run the tests, in .venv. Arguments go to pytest.
set -eu

source=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
. "$source/scripts/environment.sh"

cd "$source"
install_into "$source/.venv" --editable ".[dev]"
exec .venv/bin/python -m pytest --quiet --numprocesses=auto "$@"
