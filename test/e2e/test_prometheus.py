"""The collector's metrics and contrib/monitoring, as Debian's Prometheus judges them."""
import json
import shutil
import socket
import subprocess
from pathlib import Path
from urllib.parse import urlencode

import pytest

from collecting import collecting, fragments, get, ucx_dump
from product import REPOSITORY, run, wait_until
from ranks import Mpi

MONITORING = REPOSITORY / "contrib/monitoring"
AWKWARD = 'a"} 1\n\\ \udcff'

pytestmark = pytest.mark.skipif(not shutil.which("prometheus"), reason="there is no Prometheus")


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


def test_prometheus_scrapes_a_job_and_runs_the_dashboard(collector, iotree):
    def query(expression):
        try:
            return json.loads(get(f"http://{address}/api/v1/query?"
                                  + urlencode({"query": expression})))["data"]["result"]
        except OSError:
            return []

    Mpi("openmpi").launch(4, iotree, "run", "--quiet", "--dest", collector.dest, "sh", "-c",
                          "echo 12345 >$$")
    config = (MONITORING / "prometheus.yml").read_text()
    Path("config").write_text(config.replace("15s", "200ms").replace(
        "127.0.0.1:37874", collector.url.removeprefix("http://")))
    with socket.create_server(("127.0.0.1", 0)) as chosen:
        address = f"127.0.0.1:{chosen.getsockname()[1]}"

    panels = json.loads((MONITORING / "grafana-dashboard.json").read_text())["panels"]
    with subprocess.Popen(["prometheus", "--config.file=config", "--storage.tsdb.path=store",
                           f"--web.listen-address={address}", "--log.level=error"]) as server:
        try:
            wait_until(lambda: query('iotree_posix_bytes_written_total{job_id=~"mpi-.*"} == 24'))
            (named,) = query('iotree_stdio_bytes_written_total > 0')
            for panel in panels:
                expression = panel["targets"][0]["expr"].replace("$job", ".*")
                wait_until(lambda: query(expression.replace("$__rate_interval", "1m")))
        finally:
            server.kill()

    assert named["metric"]["job_id"] == 'a"} 1\\x0a\\ \\xff'
