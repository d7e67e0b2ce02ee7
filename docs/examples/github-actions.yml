name: dojo
on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:
permissions:
  contents: write
  pull-requests: write
concurrency: dojo
jobs:
  daily:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      DOJO_TRUST: "1"
    defaults:
      run:
        working-directory: project
    steps:
      - uses: actions/checkout@v5
        with:
          path: project
          fetch-depth: 0 # built-in fixes follow renames through history
      - uses: actions/checkout@v5
        with:
          repository: ${{ vars.DOJO_REPOSITORY }}
          path: dojo
      - uses: actions/setup-go@v6
        with:
          go-version-file: dojo/go.mod
          cache-dependency-path: dojo/go.sum
      - run: go install ./cmd/dojo
        working-directory: dojo
      - name: Remember the tasks, so that none is proposed twice
        uses: actions/cache@v4
        with:
          path: project/.git/dojo/dojo.db*
          key: dojo-${{ github.run_id }}
          restore-keys: dojo-
      - name: Queue and fix
        run: |
          git config user.name 'github-actions[bot]'
          git config user.email '41898282+github-actions[bot]@users.noreply.github.com'
          dojo fire cron.daily || [ $? -eq 1 ]
          dojo work --agent none || [ $? -eq 1 ]
      - run: dojo accept --all --pr || [ $? -eq 1 ]
        env:
          GH_TOKEN: ${{ github.token }}
