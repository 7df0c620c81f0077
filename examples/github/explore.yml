# A nightly search, split over a matrix. Copy this to .github/workflows/, and in place of
# OWNER/heddle@main put the repository that you get heddle from.
name: heddle explore

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: OWNER/heddle@main
        with:
          command: setup
      # Findings fail the job that merges them, and not this one.
      - name: Explore
        env:
          SHARD: ${{ matrix.shard }}
        run: |
          mkdir -p shards
          heddle explore . --timeout 600 --seed "$GITHUB_RUN_NUMBER" --shard "$SHARD/4" \
            --out-dir "shards/$SHARD" --sarif "shards/$SHARD.sarif" || [ $? != 2 ]
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: |
            shards/*.sarif
            shards/*/schedules

  merge:
    needs: shard
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: OWNER/heddle@main
        with:
          command: setup
      - uses: actions/download-artifact@v4
        with:
          path: shards
          merge-multiple: true
      - name: Merge
        run: heddle report shards/*.sarif --format markdown >>"$GITHUB_STEP_SUMMARY"
