name: gitmem
description: Check a pull request against the project's gitmem rules, and show the lessons that apply to it.

inputs:
  base:
    description: The branch that the change is compared with, and whose rules judge it. Empty checks only the rules themselves.
    default: ${{ github.base_ref || github.event.merge_group.base_ref }}
  lessons:
    description: The branch of origin that holds the memory.
    default: gitmem
  fail-on-stale:
    description: Fail, instead of warning, if a lesson may have stopped being true.
    default: "false"
  working-directory:
    description: Where the project is checked out.
    default: .

runs:
  using: composite
  steps:
    # setup-go would change the Go of the job's later steps, so it is only for a runner that has none.
    - name: Look for Go
      id: go
      shell: bash
      run: if command -v go; then echo found=true >>"$GITHUB_OUTPUT"; fi

    - uses: actions/setup-go@v7
      if: steps.go.outputs.found != 'true'
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false

    - name: Install gitmem
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/install"'

    - name: Check rules and lessons
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BASE: ${{ inputs.base }}
        LESSONS: ${{ inputs.lessons }}
        FAIL_ON_STALE: ${{ inputs.fail-on-stale }}
      run: '"$GITHUB_ACTION_PATH/action/check"'
