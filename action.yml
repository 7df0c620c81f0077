name: heddle
description: Find data races and deadlocks in C, prove them, and show them in code scanning.
branding:
  icon: shuffle
  color: purple

inputs:
  command:
    description: check, confirm, explore or verify; or setup, which only puts heddle and heddle-cc on PATH.
    default: check
  args:
    description: The command's arguments. They are split and quoted as in a shell, but never expanded.
    default: ""
  working-directory:
    description: Where heddle runs.
    default: .
  baseline:
    description: A SARIF file of known findings, which are left out of the summary and do not fail the job.
    default: ""
  fail-on:
    description: >-
      The weakest evidence that fails the job (candidate, modelled, predicted or confirmed), or never.
      By default it is confirmed for confirm, and else candidate.
    default: ""
  allow-skips:
    description: Whether to pass, and upload, a run that skipped part of its job.
    default: "false"
  upload:
    description: Whether to upload to code scanning. That needs the permission security-events.
    default: "true"
  category:
    description: Keeps this analysis apart from others of the commit. By default it is heddle/COMMAND.
    default: ""
  token:
    description: The token for the upload. No other step is given it.
    default: ${{ github.token }}
  heddle:
    description: The heddle to run. By default it is the one on PATH, or else is built from this action.
    default: ""

outputs:
  sarif-file:
    description: The SARIF file with all findings.
    value: ${{ steps.analyse.outputs.sarif-file }}
  findings:
    description: The number of findings that are not in the baseline.
    value: ${{ steps.analyse.outputs.findings }}
  status:
    description: heddle's exit status, by baseline and fail-on; 0 none, 1 findings, 2 bad input, 3 not done.
    value: ${{ steps.analyse.outputs.status }}
  upload:
    description: processed, skipped or failed.
    value: ${{ steps.upload.outputs.upload }}

runs:
  using: composite
  steps:
    - name: Find or build heddle
      id: setup
      shell: bash
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_ALLOW_SKIPS: ${{ inputs.allow-skips }}
        INPUT_UPLOAD: ${{ inputs.upload }}
        INPUT_HEDDLE: ${{ inputs.heddle }}
        EVENT: ${{ github.event_name }}
        HEAD_REPOSITORY: ${{ github.event.pull_request.head.repo.full_name }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action/setup"

    - name: Run heddle
      id: analyse
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        HEDDLE: ${{ steps.setup.outputs.heddle }}
        UPLOADS: ${{ steps.setup.outputs.uploads }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action/analyse"

    - name: Upload to code scanning
      id: upload
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        HEDDLE: ${{ steps.setup.outputs.heddle }}
        UPLOADS: ${{ steps.setup.outputs.uploads }}
        SARIF: ${{ steps.analyse.outputs.sarif-file }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_CATEGORY: ${{ inputs.category }}
        INPUT_ALLOW_SKIPS: ${{ inputs.allow-skips }}
        INPUT_TOKEN: ${{ inputs.token }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action/upload"

    - name: Pass or fail
      shell: bash
      env:
        STATUS: ${{ steps.analyse.outputs.status }}
        UPLOAD: ${{ steps.upload.outputs.upload }}
        INPUT_ALLOW_SKIPS: ${{ inputs.allow-skips }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action/conclude"
