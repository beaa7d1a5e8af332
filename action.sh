#!/usr/bin/env bash
# The steps of action.yml. It exits with planlock's own status.
set -euo pipefail

if [[ $INPUT_COMMAND != verify && $INPUT_COMMAND != gate ]]; then
  echo "Error: command is verify or gate." >&2
  exit 2
fi

if [[ $INPUT_INSTALL == true ]]; then
  python=python3 programs=$RUNNER_TEMP/planlock/bin
  [[ ${OS-} != Windows_NT ]] || python=python programs=$RUNNER_TEMP/planlock/Scripts
  "$python" -m venv "$RUNNER_TEMP/planlock"
  "$programs/pip" install --quiet "${GITHUB_ACTION_PATH}[all]"
  planlock=$programs/planlock
else
  planlock=planlock
fi

# The order of lock, data and runs is read from the whole history.
if [[ $(git rev-parse --is-shallow-repository) == true ]]; then
  git fetch --quiet --unshallow --tags origin
fi

target=()
[[ -z $INPUT_FOR ]] || target+=("--for=$INPUT_FOR")
[[ -z $INPUT_PLAN ]] || target+=(-- "$INPUT_PLAN")
log=$RUNNER_TEMP/planlock.log
status=0

if [[ $INPUT_COMMAND == verify ]]; then
  [[ $INPUT_TRUST_CODE != true ]] || target=(--trust-code ${target[@]+"${target[@]}"})
  "$planlock" verify ${target[@]+"${target[@]}"} >"$log" 2>&1 || status=$?
  reports=$(git -c core.quotePath=false ls-files 'reports/*/results.md')
else
  if ! git config user.email >/dev/null; then
    git config user.name "planlock gate"
    git config user.email "gate@planlock.invalid"
  fi
  while IFS= read -r path; do
    [[ -z $path ]] || git add -- "$path"
  done <<<"$INPUT_ADD"
  git diff --cached --quiet || git commit --quiet --message "Add the data for the gate"
  "$planlock" run --gate ${target[@]+"${target[@]}"} >"$log" 2>&1 || status=$?
  reports=
  if ((status != 2)); then
    written=$("$planlock" report ${target[@]+"${target[@]}"} 2>>"$log") || (($? == 3)) || status=2
    reports=$(sed -n 's/^  \(.*results\.md\)$/\1/p' <<<"$written")
    [[ ! -d reports ]] || git add reports
    git diff --cached --quiet || git commit --quiet --message "Report the gate"
    # Before any verdict is shown: a candidate that failed is on record too.
    git push --quiet origin "HEAD:refs/heads/$INPUT_BRANCH"
  fi
fi

cat "$log"
{
  sed 's/^/    /' "$log"
  while IFS= read -r report; do
    # A summary cannot show the figures.
    [[ ! -f $report || -L $report ]] || { echo && grep -Ev '^(!\[|\*\*Figure )' "$report"; }
  done <<<"$reports"
} >>"$GITHUB_STEP_SUMMARY"
exit "$status"
