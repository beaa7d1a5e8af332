name: planlock
description: Verify a preregistered study, or run its gate, with the report as the job's summary.
inputs:
  command:
    description: verify, or gate
    default: verify
  plan:
    description: The plan's file. Without it, verify checks every plan, and a gate takes the only one.
    default: ""
  for:
    description: The value of a standing plan's repeat_for.
    default: ""
  add:
    description: For a gate, the data to commit with the records, one path a line.
    default: ""
  branch:
    description: Where a gate pushes its records.
    default: ${{ github.head_ref || github.ref_name }}
  trust-code:
    description: Whether verify may run the repository's own statistics and scripts.
    default: "false"
  install:
    description: With false, the planlock that is on the PATH is used.
    default: "true"
runs:
  using: composite
  steps:
    - shell: bash
      run: bash "$GITHUB_ACTION_PATH/action.sh"
      # Through the environment, so that no input is ever read as a command.
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_PLAN: ${{ inputs.plan }}
        INPUT_FOR: ${{ inputs.for }}
        INPUT_ADD: ${{ inputs.add }}
        INPUT_BRANCH: ${{ inputs.branch }}
        INPUT_TRUST_CODE: ${{ inputs.trust-code }}
        INPUT_INSTALL: ${{ inputs.install }}
