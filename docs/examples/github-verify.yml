# Grades every pull request. Make the job "verify" a required check.
# A label named dojo-waive:ID sets aside the objection or concern with that id, and dojo-kind:KIND names the kind of work.
name: dojo verify
on:
  pull_request:
    # A change of the base branch comes as "edited", and needs a new verdict.
    types: [opened, reopened, edited, synchronize, labeled, unlabeled]
permissions:
  contents: read
concurrency:
  group: dojo-verify-${{ github.event.pull_request.number }}
  cancel-in-progress: true
jobs:
  verify:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          path: project
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/checkout@v5
        with:
          repository: ${{ vars.DOJO_REPOSITORY }}
          path: dojo
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: dojo/go.mod
          cache-dependency-path: dojo/go.sum
      - run: go install ./cmd/dojo
        working-directory: dojo

      # Install the project's toolchain here.

      - name: Verify
        working-directory: project
        env:
          DOJO_TRUST: "1"
          BASE: ${{ github.base_ref }}
          LABELS: ${{ join(github.event.pull_request.labels.*.name, ',') }}
        run: |
          flags=()
          IFS=, read -ra labels <<<"$LABELS"
          for label in "${labels[@]}"; do
            case $label in
              dojo-waive:*) flags+=("--waive=${label#*:}") ;;
              dojo-kind:*) flags+=("--kind=${label#*:}") ;;
            esac
          done
          dojo verify --base "origin/$BASE" --head HEAD --format markdown "${flags[@]}" >../receipt.md || status=$?
          tee -a "$GITHUB_STEP_SUMMARY" <../receipt.md
          exit "${status:-0}"
