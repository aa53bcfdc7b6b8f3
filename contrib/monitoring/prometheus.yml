# Scrapes `iotree collect --http 127.0.0.1:37874`. Add the entry to your own scrape_configs.
scrape_configs:
  - job_name: iotree
    scrape_interval: 15s
    static_configs:
      - targets: ["127.0.0.1:37874"]
