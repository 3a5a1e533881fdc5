name: akslint
description: Check, before terraform apply, that AKS clusters fit their limits and their address plan

inputs:
  paths:
    description: Folders to search, or files whose roots to check. Quote a path that has spaces.
    default: .
  args:
    description: More flags for `akslint check`. Quotes group words; nothing is expanded.
    default: ""
  fail-on:
    description: The least that fails the step. One of error, warning, undecided and never.
    default: ""
  sarif:
    description: A file to write SARIF to, for code scanning.
    default: ""
  summary:
    description: Whether to add the report to the job summary.
    default: "true"
  working-directory:
    description: The folder to run in.
    default: .
  executable:
    description: An installed akslint. Without it, akslint is built from this action's source and cached.
    default: ""

runs:
  using: composite
  steps:
    - name: Identify the source
      id: source
      if: inputs.executable == ''
      shell: bash
      working-directory: ${{ github.action_path }}
      # hashFiles() sees only the workspace.
      run: |
        digest=$(find Cargo.toml Cargo.lock crates -type f | sort | xargs cat | git hash-object --stdin)
        echo "key=akslint-$RUNNER_OS-$RUNNER_ARCH-${ImageOS:-}-$digest" >>"$GITHUB_OUTPUT"

    - id: cache
      if: inputs.executable == ''
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/akslint
        key: ${{ steps.source.outputs.key }}

    - name: Build akslint
      id: build
      if: inputs.executable == '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      # In the workspace, cargo would obey the configuration of the repository being checked.
      working-directory: ${{ github.action_path }}
      run: cargo install --locked --path . --root "$RUNNER_TEMP/akslint"

    # Saved now, since a finding fails the job and a failed job saves nothing at its end.
    - if: steps.build.outcome == 'success'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/akslint
        key: ${{ steps.source.outputs.key }}

    - name: Run akslint
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Inputs arrive as variables, so that the shell never reads them as code.
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_SARIF: ${{ inputs.sarif }}
        INPUT_SUMMARY: ${{ inputs.summary }}
        INPUT_EXECUTABLE: ${{ inputs.executable }}
      run: |
        scratch=$(mktemp -d "$RUNNER_TEMP/akslint.XXXXXX")
        trap 'rm -rf "$scratch"' EXIT

        arguments=(check --format github)
        [[ -z $INPUT_FAIL_ON ]] || arguments+=("--fail-on=$INPUT_FAIL_ON")
        [[ -z $INPUT_SARIF ]] || arguments+=("--output=sarif=$INPUT_SARIF")
        # --output replaces a file, and the job summary is to be appended to.
        [[ $INPUT_SUMMARY != true ]] || arguments+=(--output "markdown=$scratch/summary.md")

        # xargs splits words and honours quotes, but expands nothing.
        if ! printf '%s\n--\n%s\n' "$INPUT_ARGS" "$INPUT_PATHS" | xargs printf '%s\0' >"$scratch/words"; then
          echo "::error title=akslint::a quote in the input 'args' or 'paths' is not closed"
          exit 2
        fi
        while IFS= read -r -d '' word; do arguments+=("$word"); done <"$scratch/words"

        status=0
        "${INPUT_EXECUTABLE:-$RUNNER_TEMP/akslint/bin/akslint}" "${arguments[@]}" || status=$?
        [[ ! -f $scratch/summary.md ]] || cat "$scratch/summary.md" >>"$GITHUB_STEP_SUMMARY"
        exit "$status"
