# Alerts on the output of `budgettop metrics --forecast`.
groups:
  - name: budgettop
    rules:
      - alert: SlurmBudgetLow
        expr: budgettop_spent_ratio >= 0.8 < 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.holder }} has used {{ $value | humanizePercentage }} of its {{ $labels.tres }} budget"
      - alert: SlurmBudgetSpent
        expr: budgettop_spent_ratio >= 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.holder }} has spent its {{ $labels.tres }} budget"
      - alert: SlurmBudgetEnded
        expr: budgettop_ended == 1
        labels: {severity: warning}
        annotations:
          summary: "The period of {{ $labels.holder }} has ended, and its jobs still start"
      - alert: SlurmBudgetRunsOutSoon
        expr: budgettop_runs_out_timestamp_seconds - time() < 7 * 86400
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.holder }} runs out in {{ $value | humanizeDuration }}"
      - alert: SlurmUsageNotCounted
        expr: budgettop_usage_counted == 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.cluster }} counts no usage against budgets; run budgettop doctor"
      - alert: BudgettopClusterUnread
        expr: budgettop_cluster_up == 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "The budgets of {{ $labels.cluster }} cannot be read"
      - alert: BudgettopMetricsStale
        expr: time() - budgettop_last_success_timestamp_seconds > 1800
        labels: {severity: warning}
        annotations:
          summary: "The budget figures of {{ $labels.cluster }} are {{ $value | humanizeDuration }} old"
