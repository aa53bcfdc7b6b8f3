"""The collector's metrics and contrib/monitoring, as Debian's Prometheus judges them."""
import json
import re
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

import pytest

from collecting import FINISHED, collecting, digest, fragments, get, labels, mounts, ucx_dump
from product import REPOSITORY, run, wait_until
from ranks import Mpi
from tools import need

MONITORING = REPOSITORY / "contrib/monitoring"
AWKWARD = 'a"} 1\n\\ \udcff'

pytestmark = pytest.mark.skipif(not shutil.which("prometheus"), reason="there is no Prometheus")


@contextmanager
def prometheus(collector, **settings):
    """Runs one on the shipped files, and gives its query function. `settings` are the scrape's."""
    def query(expression):
        try:
            return json.loads(get(f"http://{address}/api/v1/query?"
                                  + urlencode({"query": expression})))["data"]["result"]
        except OSError:
            return []

    config = (MONITORING / "prometheus.yml").read_text().replace("15s", "200ms")
    Path("config").write_text(config.replace("127.0.0.1:37874", collector.url.partition("//")[2])
                              + "".join(f"    {key}: {json.dumps(value)}\n"
                                        for key, value in settings.items()))
    shutil.copy(MONITORING / "alerts.yml", ".")
    with socket.create_server(("127.0.0.1", 0)) as chosen:
        address = f"127.0.0.1:{chosen.getsockname()[1]}"

    with subprocess.Popen([need("prometheus"), "--config.file=config", "--storage.tsdb.path=store",
                           f"--web.listen-address={address}", "--log.level=error"]) as server:
        try:
            yield query
        finally:
            server.kill()


@pytest.fixture
def collector(profile):
    """It has heard from a job with an awkward name, and from a UCX with an awkward counter."""
    with collecting() as running:
        profile("sh", "-c", "echo 12345 >a; sort -o b /etc/passwd a; read line <a",
                flags=["--dest", running.dest], env={"SLURM_JOB_ID": AWKWARD})
        wait_until(lambda: any(value and "stdio_bytes_written" in name
                               for name, value in running.metrics().items()))
        for pid, counter in enumerate([b'x"\n\xff', b"x y", b"x-y"], 1):
            running.send(*fragments(ucx_dump("h:1", 5, counter=counter), pid))
        yield running


def test_promtool_accepts_the_metrics(collector):
    done = run("promtool", "check", "metrics", input=get(f"{collector.url}/metrics"))
    assert done.stdout + done.stderr == ""


def test_totals_are_served_before_they_rise_but_not_for_ucx_alone(collector):
    written = {name: value for name, value in collector.metrics().items()
               if name.startswith("iotree_mpiio_bytes_written_total")}
    assert list(written.values()) == [0] and len(collector.jobs()) == 2


def test_prometheus_scrapes_a_job_runs_the_dashboard_and_sees_a_first_burst(collector, iotree):
    Mpi("openmpi").launch(4, iotree, "run", "--quiet", "--dest", collector.dest, "sh", "-c",
                          "echo 12345 >$$")
    panels = json.loads((MONITORING / "grafana-dashboard.json").read_text())["panels"]
    manual = (REPOSITORY / "docs/prometheus.md").read_text()

    with prometheus(collector) as query:
        wait_until(lambda: query('iotree_posix_bytes_written_total{job_id=~"mpi-.*"} == 24'))
        (named,) = query('iotree_stdio_bytes_written_total > 0')
        for expression in re.findall(r"\| `((?:topk|sum|histogram_quantile).*)` \|", manual):
            wait_until(lambda: query(expression.replace('mount="/scratch"', 'mount!=""')))
        for panel in panels:
            expression = re.sub(r"\$(job|user|mount)", ".*", panel["targets"][0]["expr"])
            wait_until(lambda: query(expression.replace("$__rate_interval", "1m")))

        collector.send(*digest(labels(user="brief"), mounts({"/a": 500}), state=FINISHED))
        wait_until(lambda: query('rate(iotree_user_metadata_calls_total{user="brief"}[1m]) > 0'))

    assert named["metric"]["job_id"] == 'a"} 1\\x0a\\ \\xff'


def test_the_scrape_config_loads_the_alert_rules_and_they_pass_their_tests():
    assert re.search(r"alerts.yml\n +SUCCESS: [1-9]\d* rules",
                     run("promtool", "check", "config", MONITORING / "prometheus.yml").stdout)
    assert "SUCCESS" in run("promtool", "test", "rules", MONITORING / "alerts.test.yml").stdout


def test_every_alert_is_tested_and_asks_for_metrics_that_are_served(collector):
    rules, tests = ((MONITORING / name).read_text() for name in ("alerts.yml", "alerts.test.yml"))
    served = {series.partition("{")[0] for series in collector.metrics()}

    assert set(re.findall(r"alert: (\w+)", rules)) == set(re.findall(r"alertname: (\w+)", tests))
    assert set() < set(re.findall(r"\biotree_\w+", rules)) <= served
