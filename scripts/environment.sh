# shellcheck shell=sh disable=SC2154
# Sourced by install.sh and test.sh, which set $source to the project's folder.

fail() {
    echo "${0##*/}: $1" >&2
    exit 2
}

# find_programs FOLDER: sets $programs and $exe, since an environment is laid out otherwise on Windows.
find_programs() {
    if [ -d "$1/Scripts" ]; then programs=$1/Scripts exe=.exe; else programs=$1/bin exe=; fi
}

# make_environment FOLDER
make_environment() {
    problem="no Python 3.11 or later was found"
    for python in ${PYTHON:+"$PYTHON"} python3 python3.14 python3.13 python3.12 python3.11 python py; do
        "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' >/dev/null 2>&1 || continue
        "$python" -m venv --clear "$1" >/dev/null && return
        problem="$python cannot make an environment, which on Debian and Ubuntu takes python3-venv"
    done
    command -v uv >/dev/null || fail "$problem.
Install uv, which fetches a Python of its own, and run this again:
  macOS     brew install uv
  Windows   winget install astral-sh.uv
  anywhere  https://docs.astral.sh/uv/getting-started/installation/"
    UV_VENV_CLEAR=1 uv venv --quiet --seed --no-project --python '>=3.11' "$1" ||
        fail "$problem, and uv could not fetch one; install Python from https://www.python.org/downloads/"
}

# install_into FOLDER PIP_ARGUMENT...
install_into() {
    environment=$1
    shift
    command -v git >/dev/null || fail "git 2.34 or later is needed"
    echo "Installing into $environment" >&2
    find_programs "$environment"
    if ! "$programs/python$exe" -m pip --version >/dev/null 2>&1; then
        make_environment "$environment"
        find_programs "$environment"
    fi
    "$programs/python$exe" -m pip install --quiet --disable-pip-version-check \
        --constraint "$source/requirements.lock" "$@" || fail "pip could not install mow-merge"
}
