# pre-commit passes a hook no deleted file, and skips it if nothing else has changed.
# So the hooks always run, and `--hook` asks git for the deletions.
- id: akslint
  name: akslint
  description: Check that AKS clusters fit their limits and their address plan. Built from source.
  language: rust
  entry: &entry akslint check --quiet --hook
  files: &files '(?i)\.(tf|tofu|tfvars(\.\w+)?|hcl|toml|json|ya?ml|csv|tftpl|tpl|tmpl)$'
  exclude: &exclude '(^|/)\.(terraform|terragrunt-cache)/'
  types: []
  types_or: [file, symlink]
  always_run: true
  require_serial: true
  stages: &stages [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0

- id: akslint-system
  name: akslint
  description: Check that AKS clusters fit their limits and their address plan. Uses akslint from the PATH.
  language: system
  entry: *entry
  files: *files
  exclude: *exclude
  types: []
  types_or: [file, symlink]
  always_run: true
  require_serial: true
  stages: *stages
  minimum_pre_commit_version: 3.2.0
