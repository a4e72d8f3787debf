# Prometheus rules to start from. docs/operating/monitoring.md describes the metrics, and docs/operating/failures.md what to do.
groups:
  - name: countersign
    rules:
      - alert: CountersignUnready
        expr: up{job="countersign"} == 0 or countersign_ready == 0
        for: 2m
        annotations:
          summary: A process is down, or cannot do all of its work. Its /readyz says why.
      - alert: CountersignStreamDamaged
        expr: max(countersign_damaged_streams) > 0
        for: 1m
        annotations:
          summary: A stream of the log is damaged. Run `countersign audit verify`, and see docs/operating/damage.md.
      - alert: CountersignOutcomeUnknown
        expr: max(countersign_open_proposals{status="unknown"}) > 0
        for: 10m
        annotations:
          summary: A write may or may not have happened, and holds its target until it is resolved.
      - alert: CountersignWritesStopped
        expr: max(countersign_stops_active) > 0
        for: 1m
        annotations:
          summary: A stop is active, and only an operator can lift it.
      - alert: CountersignWorkStalled
        expr: max(countersign_oldest_open_proposal_seconds{status=~"proposed|approved"}) > 60 or max(countersign_projector_lag_seconds) > 60
        for: 5m
        annotations:
          summary: Proposals are not moving on. Look for a slow target, or a service that is not running.
      - alert: CountersignRefusingWork
        expr: sum by (code) (rate(countersign_overload_refusals_total[5m])) > 0
        for: 10m
        annotations:
          summary: Requests keep being refused as {{ $labels.code }}.
