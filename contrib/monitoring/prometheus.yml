# Scrapes `iotree collect --http 127.0.0.1:37874`. Add both entries to your own configuration.
rule_files:
  - alerts.yml

scrape_configs:
  - job_name: iotree
    scrape_interval: 15s
    static_configs:
      - targets: ["127.0.0.1:37874"]
    # For a collector with --token-file, and for one with --tls-cert:
    # authorization: {credentials_file: /etc/prometheus/iotree-token}
    # scheme: https
    # tls_config: {ca_file: /etc/prometheus/iotree-ca.pem}
