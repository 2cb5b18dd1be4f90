# A working config with every common key. It reads the log that `make demo` writes:
#   .venv/bin/baserate check && .venv/bin/baserate run
# Paths are relative to this file. docs/reference/config.md lists every key.

timezone: UTC              # where days are cut
store: baserate.duckdb     # the history: back this file up, and point analysts at it
output: out
window_days: 28

sources:
  payments:
    path: demo/logs/*.parquet      # a file, glob, folder or list; or s3://bucket/logs/*.parquet
    # url: postgresql://reports:${DB_PASSWORD}@db.example.com/risk
    # table: predictions
    where: amount > 0
    columns:
      time: scored_at
      model: model
      actual: outcome
      score: score                 # or `predicted:`, for a column of the model's answers
      segments: [region, channel]
    positive: fraud
    threshold: 0.5
    goal: {recall: 0.8}            # the report leads with this metric, and alerts when a model misses it
    # segment_goals: {region: {recall: 0.75}}   # for every region
    # max_gap: {region: {recall: 0.1}}          # between the best region and the worst
    costs: {fp: 5, fn: amount}
    acknowledge:                   # known, so a note and not an alert
      - {kind: hidden_class, model: fraud-lite}

    # When the truth arrives later and apart, use this in place of `actual`, and add `id` to the columns:
    # labels: {path: chargebacks/*.csv, id: payment_id, actual: outcome, time: reported_at, missing: legit}
    # label_delay_days: 30
    # When the prediction decides which rows get a label, as in a review queue with a random audit:
    # sampled_by: [predicted]

# email:
#   host: smtp.example.com
#   username: reports
#   password: ${SMTP_PASSWORD}     # read from the environment
#   from: reports@example.com
#   to: [fraud-team@example.com]
#   when: changes                  # or always, findings
# webhooks:
#   - {name: fraud-team, url: "${SLACK_URL}", format: slack, when: changes}   # or teams, json
# report_url: https://reports.example.com/   # where `output` is served, for a link in each message
