- id: hostlib-check
  name: loose ends
  description: Fails if the commit leaves a use of a name that went, a call that no longer fits, or a syntax error.
  entry: hostlib review --staged --check --no-pager
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
