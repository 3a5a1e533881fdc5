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
  fetch:
    description: Whether to run `akslint fetch` first, and cache the modules and repositories that it brings.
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

    # No key is just this prefix, so the newest cache is restored.
    - id: fetched
      if: inputs.fetch == 'true'
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ env.AKSLINT_CACHE_DIR || format('{0}/akslint-cache', runner.temp) }}
        key: akslint-fetched-${{ runner.os }}-
        restore-keys: akslint-fetched-${{ runner.os }}-

    - name: Fetch remote modules
      id: fetch
      if: inputs.fetch == 'true'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        AKSLINT_CACHE_DIR: ${{ env.AKSLINT_CACHE_DIR || format('{0}/akslint-cache', runner.temp) }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_EXECUTABLE: ${{ inputs.executable }}
      # `fetch` takes the flags of `check`. Whatever is wrong with them is left for the check to report.
      run: |
        printf '%s\n--\n%s\n' "$INPUT_ARGS" "$INPUT_PATHS" |
          xargs "${INPUT_EXECUTABLE:-$RUNNER_TEMP/akslint/bin/akslint}" fetch ||
          echo "::warning title=akslint::not everything could be fetched; the log of this step says why"

        # Each fetch renews its copies of branches, so only the names matter.
        packs=$(cd "$AKSLINT_CACHE_DIR" 2>/dev/null && find . -name '*.pack' | sort) || true
        if [[ -n $packs ]]; then
          echo "key=akslint-fetched-$RUNNER_OS-$(git hash-object --stdin <<<"$packs")" >>"$GITHUB_OUTPUT"
        fi

    - if: steps.fetch.outputs.key != '' && steps.fetch.outputs.key != steps.fetched.outputs.cache-matched-key
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ env.AKSLINT_CACHE_DIR || format('{0}/akslint-cache', runner.temp) }}
        key: ${{ steps.fetch.outputs.key }}

    - name: Run akslint
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Inputs arrive as variables, so that the shell never reads them as code.
      env:
        AKSLINT_CACHE_DIR: ${{ env.AKSLINT_CACHE_DIR || format('{0}/akslint-cache', runner.temp) }}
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
