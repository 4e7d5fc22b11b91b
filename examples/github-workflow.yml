# Posts a structural review on each pull request. Copy it to .github/workflows/, and set the
# repository variable HOSTLIB_SOURCE to a git URL of hostlib, such as git+https://…@COMMIT.
name: Structural review
on: pull_request
permissions:
  contents: read
  pull-requests: write
jobs:
  review:
    # A fork's token may not post.
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    env:
      BASE: ${{ github.event.pull_request.base.sha }}
      HEAD: ${{ github.event.pull_request.head.sha }}
      NUMBER: ${{ github.event.number }}
      GH_TOKEN: ${{ github.token }}
      HOSTLIB_SOURCE: ${{ vars.HOSTLIB_SOURCE }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # The merge base is needed.
      - run: pipx install "$HOSTLIB_SOURCE"
      - name: Post the review
        run: |
          gh pr diff "$NUMBER" > "$RUNNER_TEMP/change.diff"
          hostlib review "$BASE...$HEAD" --format github --patch "$RUNNER_TEMP/change.diff" > "$RUNNER_TEMP/review.json"
          gh api "repos/$GITHUB_REPOSITORY/pulls/$NUMBER/reviews" --input "$RUNNER_TEMP/review.json"
      - name: Summarise the job
        run: hostlib review "$BASE...$HEAD" --format markdown >> "$GITHUB_STEP_SUMMARY"
