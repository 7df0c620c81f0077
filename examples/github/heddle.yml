# Copy this to .github/workflows/heddle.yml. In place of OWNER/heddle@main, put the repository that
# you get heddle from, and a tag or commit of it.
name: heddle

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read
  security-events: write

jobs:
  heddle:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false

      # Static analysis, which runs none of the project's code. Its suspects do not fail the job.
      - name: Check
        uses: OWNER/heddle@main
        with:
          args: .
          fail-on: never

      # heddle-cc is on PATH from here on.
      - name: Build with heddle's runtime
        run: make CC=heddle-cc BUILD=build-heddle

      # Only a fault that was replayed on the real binary fails the job.
      - name: Confirm
        uses: OWNER/heddle@main
        with:
          command: confirm
          args: . --exec build-heddle/selftest

      - name: Keep the schedules that show the faults
        if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: heddle-schedules
          path: heddle-out/schedules
          if-no-files-found: ignore
