"""A log's HTML report, and how a notebook shows it."""
from __future__ import annotations

import os
import subprocess
from html import escape
from typing import Any

from . import _places
from ._reader import LogError


def page(path: str) -> str:
    command = _places.command()
    if not command:
        raise FileNotFoundError("the report needs the `iotree` command, which is not on PATH")

    done = subprocess.run([command, "report", "--output", "-", path], stdin=subprocess.DEVNULL,
                          capture_output=True)
    if done.returncode:
        raise LogError(os.fsdecode(done.stderr).strip() or
                       f"`iotree report` ended with status {done.returncode}")
    return done.stdout.decode()


def framed(report: str) -> str:
    """The frame has an origin of its own, so the page and the notebook can't reach each other."""
    # Otherwise the page's links to its own sections would load the notebook into the frame.
    report = report.replace("<head>", '<head><base href="about:srcdoc">', 1)
    return (f'<iframe title="I/O report" sandbox="allow-scripts" srcdoc="{escape(report)}" '
            'style="width: 100%; height: 720px; border: 0; resize: vertical"></iframe>')


def instead(summary: dict[str, Any], why: OSError) -> str:
    """The verdict and the findings, and why there is no more."""
    lines = [summary["verdict"],
             *(f"{finding['message']}: {finding['evidence']}" for finding in summary["findings"]),
             "", f"There is no report here: {why}"]
    text = "\n".join(lines).encode(errors="backslashreplace").decode()
    return f'<pre style="white-space: pre-wrap">{escape(text)}</pre>'
