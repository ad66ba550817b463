name: mow-merge refresh
description: Merge the target into each branch whose only conflicts are in agents' state files.

inputs:
  branches:
    description: The branches to refresh, as names or patterns separated by spaces or lines. By default, those with an open pull request.
    default: ""
  exclude:
    description: The branches to leave alone, written in the same way.
    default: ""
  onto:
    description: The branch that they will land on. By default, the remote's default branch.
    default: ""
  remote:
    description: The remote that has the branches.
    default: origin
  push:
    description: Whether to push the merge commits (true), or only to report (false).
    default: "true"
  token:
    description: The token with which the open pull requests are listed.
    default: ${{ github.token }}

outputs:
  settled:
    description: Whether no branch still needs attention (true or false).
    value: ${{ steps.refresh.outputs.settled }}

runs:
  using: composite
  steps:
    - id: install
      shell: bash
      # With -I, Python imports nothing from the checkout.
      run: |
        python3 -I -m venv "$RUNNER_TEMP/mow-merge"
        programs=$RUNNER_TEMP/mow-merge/bin
        if [ "${RUNNER_OS-}" = Windows ]; then programs=$RUNNER_TEMP/mow-merge/Scripts; fi
        "$programs/python" -I -m pip install --quiet --disable-pip-version-check \
          --constraint "$GITHUB_ACTION_PATH/requirements.lock" "$GITHUB_ACTION_PATH"
    - id: refresh
      shell: bash
      env:
        BRANCHES: ${{ inputs.branches }}
        EXCLUDE: ${{ inputs.exclude }}
        GH_TOKEN: ${{ inputs.token }}
        ONTO: ${{ inputs.onto }}
        REMOTE: ${{ inputs.remote }}
        PUSH: ${{ inputs.push }}
      run: |
        options=("--remote=$REMOTE")
        if [ -n "$ONTO" ]; then options+=("--onto=$ONTO"); fi
        case $PUSH in
          true) options+=(--push) ;;
          false) ;;
          *) echo "mow-merge: the input 'push' must be true or false" >&2; exit 2 ;;
        esac
        IFS=$' \t\r\n' read -r -d '' -a excluded <<<"$EXCLUDE" || true
        for pattern in "${excluded[@]}"; do options+=("--exclude=$pattern"); done
        if [ -z "${BRANCHES//[[:space:]]/}" ]; then
          base=${ONTO:-$(git ls-remote --symref -- "$REMOTE" HEAD | sed -n 's|^ref: refs/heads/\(.*\)[[:space:]]HEAD$|\1|p')}
          # A fork's branch may have the name of one here, which has no pull request.
          BRANCHES=$(gh pr list "--base=${base#refs/heads/}" --limit=1000 --json=headRefName,isCrossRepository \
            --jq='.[] | select(.isCrossRepository | not) | .headRefName') || {
            echo "mow-merge: give the job 'pull-requests: read', or name the branches in the input 'branches'" >&2
            exit 2
          }
          if [ -z "$BRANCHES" ]; then
            echo "No pull request is open."
            echo "settled=true" >>"$GITHUB_OUTPUT"
            exit 0
          fi
        fi
        IFS=$' \t\r\n' read -r -d '' -a branches <<<"$BRANCHES" || true

        # The report quotes the branches' files, which the runner must not read as commands.
        token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
        echo "::stop-commands::$token"
        status=0
        programs=$RUNNER_TEMP/mow-merge/bin
        if [ "${RUNNER_OS-}" = Windows ]; then programs=$RUNNER_TEMP/mow-merge/Scripts; fi
        "$programs/mow-merge" refresh "${options[@]}" -- "${branches[@]}" 2>&1 || status=$?
        echo "::$token::"

        # A conflict is for the branch's author to settle, so it does not fail the job.
        case $status in
          0) echo "settled=true" >>"$GITHUB_OUTPUT" ;;
          1) echo "settled=false" >>"$GITHUB_OUTPUT" ;;
          *) exit "$status" ;;
        esac
