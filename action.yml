name: rlbench
description: Judges a change's benchmarks, comments on its pull request, and keeps their history.
branding:
  icon: activity
  color: blue

inputs:
  command:
    description: compare, comment (on the artifacts that compare uploaded), history, or build (which fills the cache).
    default: compare
  token:
    description: For fetching, commenting and pushing. Builds and benchmarks do not get it.
    default: ${{ github.token }}
  author:
    description: Whose token it is, if it is a GitHub App's, as NAME[bot].
  cache:
    description: Keep builds in the Actions cache. Turn it off on a runner that keeps its disk.
    default: "true"
  device:
    description: "compare, history, build: cpu or cuda."
    default: cpu
  filter:
    description: "compare, history, build: only the benchmarks whose fullname holds a match."
  arguments:
    description: More arguments for rlbench compare, comment or run, one to a line.
  title:
    description: "compare, comment: starts the report. Each title has a comment of its own."
  columns:
    description: "compare, comment: the table's columns, with commas."
  artifact:
    description: "compare, comment: the start of the artifacts' names. Empty uploads none."
    default: rlbench
  base:
    description: "compare: a revision or a saved .json file. By default the event's base."
  head:
    description: "compare: the same, for head."
  benchmarks-from:
    description: "compare: base or head, whose benchmarks both sides run. By default each runs its own."
  threshold:
    description: "compare: the loss of ops, in percent, that is a regression. By default base's rlbench.toml's."
  fail-on:
    description: "compare: any of regression, inconclusive, incomparable, removed and changed, with commas; or never."
  accept-label:
    description: "compare: the pull request label that accepts slowdowns. Empty allows none."
    default: accept-slowdown
  reuse-verdict:
    description: "compare: when any other label changes, give the commit's last verdict without measuring."
    default: "false"
  shard:
    description: "compare: I/N, this job's share of the benchmarks."
  comment:
    description: "compare: comment on the pull request. A shard never does."
    default: "true"
  file:
    description: "history: saved results to add. By default the checkout is measured."
  name:
    description: "history: the series to add to. By default Benchmark, with the device unless that is cpu."
  commit:
    description: "history: the commit that was measured. By default the results' own."
  dir:
    description: "history: the folder of data.js."
    default: dev/bench
  push:
    description: "history: dir is on the branch, which is pushed. Otherwise it is a local folder."
    default: "true"
  branch:
    description: "history: that branch."
    default: gh-pages
  alert-threshold:
    description: "history: alert when previous ops / current ops is above it."
    default: 200%
  fail-on-alert:
    description: "history: fail the step after an alert."
    default: "false"
  comment-on-alert:
    description: "history: put an alert in a comment on the commit."
    default: "false"
  cc:
    description: "history: the users and teams that this comment mentions, with commas."
  max-count:
    description: "history: keep only the series' latest runs."
  replace-dashboard:
    description: "history: write index.html even if there is one."
    default: "false"

outputs:
  passed:
    description: true or false.
    value: ${{ steps.run.outputs.passed }}
  regressions:
    description: How many benchmarks regressed, in speed or memory.
    value: ${{ steps.run.outputs.regressions }}
  improvements:
    description: How many improved.
    value: ${{ steps.run.outputs.improvements }}
  inconclusive:
    description: How many were left undecided.
    value: ${{ steps.run.outputs.inconclusive }}
  failures:
    description: How many failed.
    value: ${{ steps.run.outputs.failures }}
  base-sha:
    description: The commit that was measured as base.
    value: ${{ steps.run.outputs.base-sha }}
  head-sha:
    description: The commit that was measured as head.
    value: ${{ steps.run.outputs.head-sha }}
  folder:
    description: The output folder.
    value: ${{ steps.run.outputs.folder }}

# Inputs reach the shell as variables, and never as a part of its text.
runs:
  using: composite
  steps:
    - id: prepare
      name: Prepare
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" prepare'
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_CACHE: ${{ inputs.cache }}
        INPUT_DEVICE: ${{ inputs.device }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_ARTIFACT: ${{ inputs.artifact }}
        ACTION_REF: ${{ github.action_ref }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_PART: ${{ strategy.job-index }} ${{ inputs.title }} ${{ inputs.filter }} ${{ inputs.arguments }} ${{ inputs.head }}
        INPUT_REUSE_VERDICT: ${{ inputs.reuse-verdict }}
        INPUT_ACCEPT_LABEL: ${{ inputs.accept-label }}
        EVENT_LABEL: ${{ github.event.label.name }}
        ACTION_GATE: ${{ github.workflow }}/${{ inputs.base }}/${{ inputs.benchmarks-from }}/${{ inputs.threshold }}/${{ inputs.fail-on }}/${{ contains(github.event.pull_request.labels.*.name, inputs.accept-label) }}
    - id: verdict
      if: steps.prepare.outputs.older-verdicts
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.prepare.outputs.verdict }}
        key: ${{ steps.prepare.outputs.verdict-key }}
        restore-keys: ${{ steps.prepare.outputs.older-verdicts }}
    - id: restore
      if: steps.prepare.outputs.cached && !steps.verdict.outputs.cache-matched-key
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.prepare.outputs.cached }}
        key: ${{ steps.prepare.outputs.key }}
        restore-keys: ${{ steps.prepare.outputs.older-keys }}
    - if: inputs.command == 'comment'
      uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
      with:
        pattern: ${{ inputs.artifact }}.*
        path: ${{ steps.prepare.outputs.folder }}
        run-id: ${{ github.event.workflow_run.id || github.run_id }}
        github-token: ${{ github.event.workflow_run && inputs.token || '' }}
    - id: run
      name: Run rlbench
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" run'
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        ACTION_PROGRAM: ${{ steps.prepare.outputs.program }}
        ACTION_FOLDER: ${{ steps.prepare.outputs.folder }}
        ACTION_CACHE: ${{ steps.prepare.outputs.cache }}
        ACTION_VERDICT: ${{ steps.prepare.outputs.verdict }}
        RLBENCH_JOB_PART: ${{ strategy.job-index }} ${{ inputs.filter }}
        EVENT_PULL_REQUEST: ${{ github.event.pull_request.number }}
        EVENT_HEAD: ${{ github.event.pull_request.head.sha || github.sha }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_DEVICE: ${{ inputs.device }}
        INPUT_FILTER: ${{ inputs.filter }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_TITLE: ${{ inputs.title }}
        INPUT_COLUMNS: ${{ inputs.columns }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_HEAD: ${{ inputs.head }}
        INPUT_BENCHMARKS_FROM: ${{ inputs.benchmarks-from }}
        INPUT_THRESHOLD: ${{ inputs.threshold }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_ACCEPT_LABEL: ${{ inputs.accept-label }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_FILE: ${{ inputs.file }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_DIR: ${{ inputs.dir }}
        INPUT_PUSH: ${{ inputs.push }}
        INPUT_BRANCH: ${{ inputs.branch }}
        INPUT_ALERT_THRESHOLD: ${{ inputs.alert-threshold }}
        INPUT_FAIL_ON_ALERT: ${{ inputs.fail-on-alert }}
        INPUT_COMMENT_ON_ALERT: ${{ inputs.comment-on-alert }}
        INPUT_CC: ${{ inputs.cc }}
        INPUT_MAX_COUNT: ${{ inputs.max-count }}
        INPUT_COMMIT: ${{ inputs.commit }}
        INPUT_REPLACE_DASHBOARD: ${{ inputs.replace-dashboard }}
        INPUT_AUTHOR: ${{ inputs.author }}
    - if: ${{ !cancelled() && steps.run.outputs.folder && inputs.artifact }}
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: ${{ steps.prepare.outputs.artifact }}
        path: ${{ steps.prepare.outputs.folder }}
        overwrite: true
    - if: ${{ !cancelled() && steps.prepare.outputs.save && !steps.verdict.outputs.cache-matched-key && steps.restore.outputs.cache-hit != 'true' }}
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.prepare.outputs.cached }}
        key: ${{ steps.prepare.outputs.key }}
    - if: ${{ !cancelled() && steps.run.outputs.save-verdict }}
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.prepare.outputs.verdict }}
        key: ${{ steps.prepare.outputs.verdict-key }}
    # Failing earlier would cost the steps above, and the outputs.
    - name: Verdict
      shell: bash
      run: exit "$STATUS"
      env:
        STATUS: ${{ steps.run.outputs.status }}
