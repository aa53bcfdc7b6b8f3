"""Each file is credited to the mount that holds it."""
import os
from pathlib import Path

import pytest

from product import Profile, run


def test_record_has_its_mount_and_block_size(profile):
    job = profile("touch", "data")

    mounts = run("findmnt", "--noheadings", "--raw", "--output", "TARGET,FSTYPE", "--target", ".")
    assert {f"{row.mount} {row.fs_type}" for row in job.rows if row.module != "HEATMAP"} == {
        mounts.stdout.splitlines()[-1]}
    assert job["data"]["POSIX_FILE_ALIGNMENT"] == os.statvfs(".").f_bsize


def test_mount_is_matched_by_whole_components_and_may_be_tmpfs(iotree, work):
    private = ["unshare", "--map-root-user", "--mount"]
    if run(*private, "true", status=None).returncode:
        pytest.skip("a private mount namespace can't be made here")

    for folder in "my home", "my home2":
        Path(folder).mkdir()
    done = run(*private, "sh", "-c", 'mount -t tmpfs none "my home" && exec "$@"', "sh",
               iotree, "run", "--", "touch", "my home/inside", "my home2/outside", "outside")

    (log,) = work.glob("*.darshan")
    places = {row.name.removeprefix(f"{work}/"): (row.mount, row.fs_type)
              for row in Profile(done, log, work).rows}
    assert places["my home/inside"] == (f"{work}/my home", "tmpfs")
    assert places["my home2/outside"] == places["outside"] != places["my home/inside"]
