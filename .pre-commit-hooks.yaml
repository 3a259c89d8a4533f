- id: prove-it
  name: prove-it
  description: Run verify.sh in full on the commit that is pushed.
  entry: prove-it pre-push --pre-commit
  language: python
  stages: [pre-push]
  minimum_pre_commit_version: "3.2.0"
  always_run: true
  pass_filenames: false
