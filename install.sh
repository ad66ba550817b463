#!/bin/sh
# Install mow-merge in an environment of its own, and register it in a repository.
set -eu

usage() {
    cat <<'TEXT'
Usage: ./install.sh [REPOSITORY [OPTION...]]   install, then run `mow-merge install OPTION...` there
       ./install.sh --demo                     install, then run `mow-merge demo`

The environment goes in $MOW_MERGE_HOME (default: ~/.local/share/mow-merge), and a link to the
program in $XDG_BIN_HOME (default: ~/.local/bin). Set PYTHON to choose the interpreter.
Without Python 3.11 or later, uv is asked for one.
TEXT
}

source=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
. "$source/scripts/environment.sh"

case ${1-} in
    -h | --help) usage; exit ;;
    --demo | '') ;;
    -*) usage >&2; exit 2 ;;
    *) git -C "$1" rev-parse --git-dir >/dev/null 2>&1 || fail "$1 is not a git repository" ;;
esac

# Outside every worktree, since worktrees come and go while the driver's path must stay.
home=${MOW_MERGE_HOME:-${XDG_DATA_HOME:-$HOME/.local/share}/mow-merge}
mkdir -p "$home"
home=$(CDPATH='' cd -- "$home" && pwd)
install_into "$home/venv" "$source"
program=$programs/mow-merge$exe

link=${XDG_BIN_HOME:-$HOME/.local/bin}/mow-merge$exe
if [ ! -e "$link" ]; then
    mkdir -p "${link%/*}"
    # Git Bash has no symlinks, but a copy of the launcher does as well.
    if [ -n "$exe" ]; then cp "$program" "$link"; else ln -sf "$program" "$link"; fi
fi
command -v mow-merge >/dev/null || echo "Add ${link%/*} to PATH to type mow-merge; git finds it anyway." >&2

case ${1-} in
    --demo) echo; exec "$program" demo ;;
    '') echo "Installed. Now run \`mow-merge install\` in each repository." ;;
    *) cd -- "$1"; shift; exec "$program" install "$@" ;;
esac
