name: Stile
description: Check a repository's runs, audit their record, and verify its agent instructions.
branding:
  icon: check-square
  color: green

inputs:
  paths:
    description: What to check, one path on each line. The default is the runs folder.
    default: ""
  strict:
    description: Whether advisory findings block too.
    default: "false"
  trust:
    description: The ref whose approvers count. The default is a pull request's base, or else the default branch.
    default: ""
  require-done:
    description: Whether a run that is not done fails.
    default: "false"
  prove:
    description: Whether to compare a pull request's tests with those of its base. The job must have the project's toolchain.
    default: "false"
  test:
    description: The test command to prove with. The default is the base's, from stile.yaml.
    default: ""
  working-directory:
    description: Where the repository is checked out.
    default: .
  stile:
    description: The path of an installed stile. The default is to build the version that this action is pinned to.
    default: ""

runs:
  using: composite
  steps:
    - if: inputs.stile == ''
      uses: actions/setup-go@v6
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false
    - if: inputs.stile == ''
      name: Build Stile
      shell: bash
      run: CGO_ENABLED=0 GOWORK=off go build -C "$GITHUB_ACTION_PATH" -buildvcs=false -o "$RUNNER_TEMP/stile-action/" ./cmd/stile
    - name: Check and verify
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_TRUST: ${{ inputs.trust }}
        INPUT_REQUIRE_DONE: ${{ inputs.require-done }}
        INPUT_PROVE: ${{ inputs.prove }}
        INPUT_TEST: ${{ inputs.test }}
        INPUT_STILE: ${{ inputs.stile }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action"
