name: whydone check
description: Show reviewers the decisions behind the lines that a pull request changes, and validate the journal.
branding:
  icon: book-open
  color: blue

inputs:
  base:
    description: The branch or commit to compare with.
    default: ${{ github.base_ref || github.event.repository.default_branch }}
  require-entry:
    description: Set to true to fail when the pull request changes code but no entry.
    default: "false"
  fail-on-conflict:
    description: Set to true to fail when the pull request adds a rejected alternative.
    default: "false"
  working-directory:
    description: The directory that contains .whydone, relative to the workspace.
    default: .

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v7
      with:
        python-version: "3.15"
        update-environment: false # leave PATH unchanged for the job's later steps

    # Install from the action's own source, so that the ref after `@` also pins the whydone version.
    # -I prevents Python from importing modules from the checkout, which the pull request controls.
    - id: install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        # A container job mounts Python at another path than the one where it looks for its shared library.
        export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        echo "library-path=$LD_LIBRARY_PATH" >> "$GITHUB_OUTPUT"
        "$PYTHON" -I -m venv "$RUNNER_TEMP/whydone"
        scripts_directory="$RUNNER_TEMP/whydone/bin"
        if [ "$RUNNER_OS" = Windows ]; then scripts_directory="$RUNNER_TEMP/whydone/Scripts"; fi
        "$scripts_directory/python" -I -m pip install --quiet --disable-pip-version-check --no-compile "$GITHUB_ACTION_PATH"
        echo "command=$scripts_directory/whydone" >> "$GITHUB_OUTPUT"

    # Pass inputs as environment variables, so that a branch name cannot inject shell code.
    - shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        WHYDONE: ${{ steps.install.outputs.command }}
        LD_LIBRARY_PATH: ${{ steps.install.outputs.library-path }}
        BASE: ${{ inputs.base }}
        REQUIRE_ENTRY: ${{ inputs.require-entry }}
        FAIL_ON_CONFLICT: ${{ inputs.fail-on-conflict }}
      run: |
        options=(--format github --base="$BASE")
        for input in "require-entry=$REQUIRE_ENTRY" "fail-on-conflict=$FAIL_ON_CONFLICT"; do
          case "${input#*=}" in
            true) options+=("--${input%%=*}") ;;
            false) ;;
            *) echo "::error::${input%%=*} must be true or false."; exit 2 ;;
          esac
        done
        # In a container job another user owns the checkout. Trust it in a temporary home, as actions/checkout does.
        if [[ "$(LC_ALL=C git rev-parse --git-dir 2>&1)" == *safe.directory* ]]; then
          root=$(pwd -P)
          while [ -n "$root" ] && [ ! -e "$root/.git" ]; do root=${root%/*}; done
          HOME=$(mktemp -d "$RUNNER_TEMP/whydone-home.XXXXXX")
          export HOME GIT_CONFIG_GLOBAL="$HOME/.gitconfig"
          git config --file "$GIT_CONFIG_GLOBAL" safe.directory "$root"
        fi
        "$WHYDONE" check "${options[@]}"
