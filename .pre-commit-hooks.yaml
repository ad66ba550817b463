- id: mow-merge
  name: mow-merge
  description: Refuse staged state files that hold conflict markers or broken JSON.
  entry: mow-merge check --staged
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
