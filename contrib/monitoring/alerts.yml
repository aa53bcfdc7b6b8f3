# The thresholds are starting points: set them to what your file systems bear.
# `promtool test rules alerts.test.yml` tests these rules.
groups:
  - name: iotree
    rules:
      - alert: IotreeMetadataStorm
        expr: sum by (user, mount) (rate(iotree_user_metadata_calls_total[2m])) > 10000
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.user }} makes {{ $value | humanize }} metadata calls a second on
            {{ $labels.mount }}

      - alert: IotreeSmallWrites
        expr: |
          sum by (user, app, mount) (rate(iotree_user_writes_total[5m])) > 10000
          and
          sum by (user, app, mount) (rate(iotree_user_bytes_written_total[5m]))
            / sum by (user, app, mount) (rate(iotree_user_writes_total[5m])) < 4096
        for: 15m
        labels: {severity: info}
        annotations:
          summary: >-
            {{ $labels.app }} of {{ $labels.user }} makes {{ $value | humanize }} small writes a
            second on {{ $labels.mount }}

      # A few slow calls, such as waits for a lock, say nothing of a mount.
      - alert: IotreeSlowMount
        expr: |
          histogram_quantile(0.9, sum by (mount, le)
            (rate(iotree_mount_latency_seconds_bucket{kind="metadata"}[5m]))) > 0.1
          and
          sum by (mount) (rate(iotree_mount_latency_seconds_count{kind="metadata"}[5m])) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            A tenth of the metadata calls on {{ $labels.mount }} take over
            {{ $value | humanizeDuration }}

      - alert: IotreeJobStalled
        expr: |
          rate(iotree_job_stall_seconds_total[5m])
            / on (instance, job_id) (iotree_job_processes{state="running"} > 0)
            * on (instance, job_id) group_left (user) iotree_job_info > 0.5
        for: 15m
        labels: {severity: info}
        annotations:
          summary: >-
            Job {{ $labels.job_id }} of {{ $labels.user }} stalls for I/O
            {{ $value | humanizePercentage }} of its time

      - alert: IotreeCollectorLosesData
        expr: |
          rate(iotree_collector_overflows_total[5m]) > 0
          or
          sum without (cause) (rate(iotree_collector_refused_total{cause=~"full|series"}[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The collector at {{ $labels.instance }} drops datagrams, or is past a limit

      - alert: IotreeLabelsFolded
        expr: rate(iotree_collector_folded_total[5m]) > 0
        for: 10m
        labels: {severity: info}
        annotations:
          summary: The collector at {{ $labels.instance }} has no room for some label sets

      - alert: IotreeCollectorDown
        expr: up{job="iotree"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The collector at {{ $labels.instance }} can't be scraped
