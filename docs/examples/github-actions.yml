# Each night, makes the fixes that need no agent, opens their pull requests, and follows the earlier ones.
name: dojo
on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:
permissions:
  contents: read
concurrency: dojo
jobs:
  nightly:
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

      - uses: actions/cache/restore@v4
        with:
          path: state
          key: dojo-state-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: dojo-state-
      - name: Bring back the tasks and their branches
        run: |
          if [ -d ../state ]; then
            cp -R ../state/records .git/dojo
            git fetch --quiet ../state/commits.git 'refs/*:refs/*'
          fi

      - name: Queue, fix and propose
        env:
          # What the workflow's own token pushes or opens starts no CI, so this is an app's token or a person's.
          GH_TOKEN: ${{ secrets.DOJO_FORGE_TOKEN }}
        run: |
          gh auth setup-git
          git config user.name 'dojo'
          git config user.email 'dojo@users.noreply.github.com'
          dojo fire cron.daily || [ $? -eq 1 ]
          dojo work --agent none || [ $? -eq 1 ]
          dojo accept --all --pr || [ $? -eq 1 ]

      - name: Put away the tasks and their branches
        id: state
        if: ${{ !cancelled() }}
        run: |
          test -e .git/dojo/dojo.db
          rm -rf ../state
          mkdir -p ../state/records
          cp .git/dojo/dojo.db* ../state/records
          git init --quiet --bare ../state/commits.git
          git -C ../state/commits.git fetch --quiet --no-tags "$PWD" \
            'refs/dojo/*:refs/dojo/*' 'refs/heads/dojo/*:refs/heads/dojo/*' 'refs/heads/dojo-task/*:refs/heads/dojo-task/*'
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() && steps.state.outcome == 'success' }}
        with:
          path: state
          key: dojo-state-${{ github.run_id }}-${{ github.run_attempt }}
