# Sourced by install.sh and test.sh, which set $source to the project's folder.

fail() {
    echo "${0##*/}: $1" >&2
    exit 2
}

find_python() {
    for python in ${PYTHON:+"$PYTHON"} python3 python3.14 python3.13 python3.12 python3.11 python; do
        "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && return
    done
    fail "Python 3.11 or later is needed"
}

# install_into FOLDER PIP_ARGUMENT...
install_into() {
    environment=$1
    shift
    command -v git >/dev/null || fail "git 2.34 or later is needed"
    echo "Installing into $environment" >&2
    if ! "$environment/bin/python" -m pip --version >/dev/null 2>&1; then
        find_python
        "$python" -m venv --clear "$environment" >/dev/null ||
            fail "$python cannot make an environment; on Debian and Ubuntu, install python3-venv"
    fi
    "$environment/bin/python" -m pip install --quiet --disable-pip-version-check \
        --constraint "$source/requirements.lock" "$@" || fail "pip could not install mow-merge"
}
