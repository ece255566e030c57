# Written by `gh review setup --workflow`. It needs one of the keys below as a repository secret.
name: Review

on:
  # This event has secrets, also for a fork. Never add a step that checks out or runs
  # the pull request's code, or that puts its title, body or branch into a script.
  pull_request_target:
    types: [opened, reopened, synchronize, ready_for_review]
  workflow_dispatch: # reviews every open pull request

permissions: {}

jobs:
  select:
    if: ${{ !github.event.pull_request.draft }}
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      pull-requests: read
    outputs:
      numbers: ${{ steps.select.outputs.numbers }}
    steps:
      - name: Select
        id: select
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          numbers="[$NUMBER]"
          if [ -z "$NUMBER" ]; then # a matrix holds 256 jobs
            numbers=$(gh pr list --repo "$GITHUB_REPOSITORY" --limit 256 --json number --jq 'map(.number)')
          fi
          echo "numbers=$numbers" >>"$GITHUB_OUTPUT"

  review:
    needs: select
    if: needs.select.outputs.numbers != '[]'
    runs-on: ubuntu-latest
    timeout-minutes: 45
    permissions:
      contents: read # with `write`, the threads of fixed findings are also resolved
      pull-requests: write
      actions: read # the logs of failing jobs
      checks: read
      statuses: read
      issues: read
    # By default only manual runs may save the store. This lets every run save it, and so
    # also write caches that your other workflows restore.
    # cache-mode: write
    strategy:
      fail-fast: false
      max-parallel: 3
      matrix:
        number: ${{ fromJSON(needs.select.outputs.numbers) }}
    concurrency:
      group: gh-review-${{ matrix.number }}
      cancel-in-progress: false # a review stops by itself when the head moves
    env:
      # Any pull request's workflow can read this cache, so private tickets turn it off.
      CACHE_STORE: ${{ secrets.LINEAR_API_KEY == '' }}
    steps:
      - name: Install
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh extension install EXTENSION_REPOSITORY --pin EXTENSION_VERSION

      # A key cannot be overwritten: each run saves under its own, and restores the newest.
      - name: Restore the store
        id: store
        if: env.CACHE_STORE == 'true'
        uses: actions/cache/restore@v5
        with:
          path: ${{ runner.temp }}/gh-review
          key: gh-review-${{ matrix.number }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: gh-review-${{ matrix.number }}-

      - name: Review
        env:
          MAX_COST: "5" # USD, for each run of each pull request
          NUMBER: ${{ matrix.number }}
          GH_TOKEN: ${{ github.token }}
          GH_REVIEW_STATE_DIR: ${{ runner.temp }}/gh-review
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          OPENROUTER_API_KEY: ${{ secrets.OPENROUTER_API_KEY }}
          LINEAR_API_KEY: ${{ secrets.LINEAR_API_KEY }}
          GH_REVIEW_MODEL: ${{ vars.GH_REVIEW_MODEL }}
          GH_REVIEW_SECOND_MODEL: ${{ vars.GH_REVIEW_SECOND_MODEL }}
          GH_REVIEW_ADJUDICATOR: ${{ vars.GH_REVIEW_ADJUDICATOR }}
        run: |
          code=0
          gh review "$NUMBER" --repo "$GITHUB_REPOSITORY" --yes --post --max-cost "$MAX_COST" \
            --format markdown >>"$GITHUB_STEP_SUMMARY" || code=$?
          case $code in
            3) echo "::error::Rejected: see the job summary." ;;
            4) echo "::error::A key or token is missing or was refused: check the repository's secrets." ;;
            5) echo "::error::No verdict: see the job summary, then run the job again." ;;
            6) echo "::notice::The pull request moved, so this run gives no verdict." && code=0 ;;
          esac
          exit "$code"

      - name: Save the store
        if: always() && steps.store.outcome == 'success'
        uses: actions/cache/save@v5
        with:
          path: ${{ runner.temp }}/gh-review
          key: ${{ steps.store.outputs.cache-primary-key }}
