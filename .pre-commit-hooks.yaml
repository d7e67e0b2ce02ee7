- id: dojo
  name: dojo
  description: Refuse a commit that introduces a defect.
  entry: dojo hooks run pre-commit
  language: golang
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
- id: dojo-queue
  name: dojo (queue)
  description: Queue the findings of each commit for `dojo work`.
  entry: dojo hooks run post-commit
  language: golang
  pass_filenames: false
  always_run: true
  stages: [post-commit]
  minimum_pre_commit_version: "3.2.0"
