# Copy to .github/workflows/ in the repository that holds config.yaml. Set the variable BASERATE_SOURCE to
# what pip should install, such as "baserate[postgresql] @ git+https://example.com/baserate.git".
name: baserate
on:
  schedule:
    - cron: "15 6 * * *"
  workflow_dispatch:
concurrency: baserate
permissions:
  contents: read
jobs:
  report:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with: {python-version: "3.12"}
      - run: pip install "$SOURCE"
        env: {SOURCE: "${{ vars.BASERATE_SOURCE }}"}
      # The cache carries the store from night to night. GitHub may evict it, so the artifact is its backup.
      - uses: actions/cache/restore@v4
        with: {path: baserate.duckdb, key: "baserate-${{ github.run_id }}", restore-keys: baserate-}
      - run: baserate run
        env: {SMTP_PASSWORD: "${{ secrets.SMTP_PASSWORD }}"}
      # Saved after a failure too: the other sources were counted, and an email may have gone.
      - uses: actions/cache/save@v4
        if: always()
        with: {path: baserate.duckdb, key: "baserate-${{ github.run_id }}-${{ github.run_attempt }}"}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: baserate
          path: |
            baserate.duckdb
            out
