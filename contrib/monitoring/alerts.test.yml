# Each rule gets series that must make it fire, beside others that must not. A step is a minute.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: a storm is a user's sum over applications, and must last
    interval: 1m
    input_series:
      - series: iotree_user_metadata_calls_total{user="u1",app="find",mount="/scratch"}
        values: 0+360000x20
      - series: iotree_user_metadata_calls_total{user="u1",app="du",mount="/scratch"}
        values: 0+360000x20
      - series: iotree_user_metadata_calls_total{user="u2",app="find",mount="/scratch"}
        values: 0+360000x20
      - series: iotree_user_metadata_calls_total{user="u3",app="tar",mount="/home"}
        values: 0x8 9000000x12
    alert_rule_test:
      - {eval_time: 3m, alertname: IotreeMetadataStorm, exp_alerts: []}
      - eval_time: 10m
        alertname: IotreeMetadataStorm
        exp_alerts:
          - exp_labels: {severity: warning, user: u1, mount: /scratch}
            exp_annotations: {summary: u1 makes 12k metadata calls a second on /scratch}

  - name: writes must be both many and small
    interval: 1m
    input_series:
      - {series: 'iotree_user_writes_total{user="u1",app="a",mount="/s"}', values: 0+1200000x30}
      - {series: 'iotree_user_bytes_written_total{user="u1",app="a",mount="/s"}', values: 0+9600000x30}
      - {series: 'iotree_user_writes_total{user="u1",app="large",mount="/s"}', values: 0+1200000x30}
      - {series: 'iotree_user_bytes_written_total{user="u1",app="large",mount="/s"}', values: 0+9600000000x30}
      - {series: 'iotree_user_writes_total{user="u1",app="few",mount="/s"}', values: 0+60x30}
      - {series: 'iotree_user_bytes_written_total{user="u1",app="few",mount="/s"}', values: 0+60x30}
    alert_rule_test:
      - eval_time: 25m
        alertname: IotreeSmallWrites
        exp_alerts:
          - exp_labels: {severity: info, user: u1, app: a, mount: /s}
            exp_annotations: {summary: a of u1 makes 20k small writes a second on /s}

  - name: a slow mount must also be in use
    interval: 1m
    input_series:
      - {series: 'iotree_mount_latency_seconds_bucket{mount="/slow",kind="metadata",le="0.1"}', values: 0+480x20}
      - {series: 'iotree_mount_latency_seconds_bucket{mount="/slow",kind="metadata",le="0.3"}', values: 0+600x20}
      - {series: 'iotree_mount_latency_seconds_bucket{mount="/slow",kind="metadata",le="+Inf"}', values: 0+600x20}
      - {series: 'iotree_mount_latency_seconds_count{mount="/slow",kind="metadata"}', values: 0+600x20}
      - {series: 'iotree_mount_latency_seconds_bucket{mount="/fast",kind="metadata",le="0.1"}', values: 0+600x20}
      - {series: 'iotree_mount_latency_seconds_bucket{mount="/fast",kind="metadata",le="+Inf"}', values: 0+600x20}
      - {series: 'iotree_mount_latency_seconds_count{mount="/fast",kind="metadata"}', values: 0+600x20}
      - {series: 'iotree_mount_latency_seconds_bucket{mount="/idle",kind="metadata",le="0.3"}', values: 0+1x20}
      - {series: 'iotree_mount_latency_seconds_bucket{mount="/idle",kind="metadata",le="+Inf"}', values: 0+1x20}
      - {series: 'iotree_mount_latency_seconds_count{mount="/idle",kind="metadata"}', values: 0+1x20}
    alert_rule_test:
      - eval_time: 20m
        alertname: IotreeSlowMount
        exp_alerts:
          - exp_labels: {severity: warning, mount: /slow}
            exp_annotations: {summary: A tenth of the metadata calls on /slow take over 200ms}

  - name: a stall is shared among a job's processes
    interval: 1m
    input_series:
      - {series: 'iotree_job_stall_seconds_total{job_id="1"}', values: 0+180x30}
      - {series: 'iotree_job_processes{job_id="1",state="running"}', values: 4x30}
      - {series: 'iotree_job_info{job_id="1",user="u1"}', values: 1x30}
      - {series: 'iotree_job_stall_seconds_total{job_id="2"}', values: 0+180x30}
      - {series: 'iotree_job_processes{job_id="2",state="running"}', values: 64x30}
      - {series: 'iotree_job_info{job_id="2",user="u2"}', values: 1x30}
    alert_rule_test:
      - eval_time: 25m
        alertname: IotreeJobStalled
        exp_alerts:
          - exp_labels: {severity: info, job_id: "1", user: u1}
            exp_annotations: {summary: Job 1 of u1 stalls for I/O 75% of its time}

  - name: the collector's own troubles, but not a stranger's datagrams
    interval: 1m
    input_series:
      - {series: 'iotree_collector_overflows_total{instance="a"}', values: 0+5x20}
      - {series: 'iotree_collector_refused_total{instance="b",cause="full"}', values: 0+5x20}
      - {series: 'iotree_collector_refused_total{instance="c",cause="foreign"}', values: 0+5x20}
      - {series: 'iotree_collector_folded_total{instance="a"}', values: 0+5x20}
      - {series: 'iotree_collector_folded_total{instance="b"}', values: 7x20}
      - {series: 'up{job="iotree",instance="c"}', values: 1x20}
      - {series: 'up{job="iotree",instance="d"}', values: 1x10 0x10}
    alert_rule_test:
      - eval_time: 20m
        alertname: IotreeCollectorLosesData
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "The collector at a drops datagrams, or is past a limit"}
          - exp_labels: {severity: warning, instance: b}
            exp_annotations: {summary: "The collector at b drops datagrams, or is past a limit"}
      - eval_time: 20m
        alertname: IotreeLabelsFolded
        exp_alerts:
          - exp_labels: {severity: info, instance: a}
            exp_annotations: {summary: The collector at a has no room for some label sets}
      - eval_time: 20m
        alertname: IotreeCollectorDown
        exp_alerts:
          - exp_labels: {severity: warning, job: iotree, instance: d}
            exp_annotations: {summary: The collector at d can't be scraped}
