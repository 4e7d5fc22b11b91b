# Posts a structural review on each pull request. Copy it to .github/workflows/, and set
# HOSTLIB_SOURCE below.
name: Structural review
on: pull_request
permissions:
  contents: read
  pull-requests: write
concurrency: # A newer push makes this run's lines stale.
  group: structural-review-${{ github.event.number }}
  cancel-in-progress: true
defaults:
  run:
    shell: bash
jobs:
  review:
    runs-on: ubuntu-latest
    env: # Scripts get their values from here. Written into a script, a value would be code.
      BASE: ${{ github.event.pull_request.base.sha }}
      HEAD: ${{ github.event.pull_request.head.sha }}
      NUMBER: ${{ github.event.number }}
      # Set this to a git URL of hostlib. It is written here since a fork's run gets no `vars`.
      HOSTLIB_SOURCE: git+https://HOST/OWNER/hostlib@COMMIT
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0 # The merge base is needed.
          persist-credentials: false
      - run: pipx install "$HOSTLIB_SOURCE"
        working-directory: ${{ runner.temp }}

      - name: Write the review
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          cd "$RUNNER_TEMP"
          review() { hostlib review -C "$GITHUB_WORKSPACE" "$BASE...$HEAD" --format github "$@" --; }
          # GitHub answers 406 past 300 files or 20,000 lines. git's own diff then stands in.
          if ! gh pr diff "$NUMBER" --repo "$GITHUB_REPOSITORY" > change.diff ||
            ! review --patch change.diff > review.json; then
            review > review.json
          fi

          # The same as plain Markdown: the body, then each comment under its file's name.
          jq '[.body, (.comments[]
            | (.path | gsub("(?<c>[^A-Za-z0-9/.])"; "&#\(.c | explode[0]);")) as $path
            | "\n<code>\($path)</code>: \(.body)\n")]' review.json > parts.json
          jq -r add parts.json >> "$GITHUB_STEP_SUMMARY"

      - name: Post the review
        # A fork's token may not post. Its review is in the job's summary.
        if: github.event.pull_request.head.repo.full_name == github.repository
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          cd "$RUNNER_TEMP"
          post() { gh api --silent "repos/$GITHUB_REPOSITORY/pulls/$NUMBER/reviews" --input -; }
          if post < review.json 2> error.txt; then exit; fi
          cat error.txt >&2
          grep -q 'HTTP 422' error.txt

          # One comment that GitHub will not place, as on a file too large to show, loses them
          # all. So post the plain Markdown, in as many reviews as it takes.
          jq -c 'reduce .[] as $part ([""];
              if .[-1] == "" or (.[-1] + $part | utf8bytelength) <= 65000
              then .[-1] += $part else . + [$part] end)
            | {event: "COMMENT", body: .[]}' parts.json |
            while IFS= read -r request; do post <<< "$request"; done
