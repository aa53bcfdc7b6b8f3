"""The Spack recipe. It builds the last commit of the clone that it lies in."""
# Its names come from Spack, which the linters don't have.
# mypy: ignore-errors
from pathlib import Path

from spack_repo.builtin.build_systems.cmake import CMakePackage

from spack.package import depends_on, license, requires, resource, variant, version

CLONE = Path(__file__).resolve().parents[6]


class Iotree(CMakePackage):
    """Counts the file I/O of a process tree or MPI job, and writes a log that Darshan's tools open.
    One installation serves every MPI, so it depends on none."""

    git = CLONE.as_uri()

    license("BSD-3-Clause")

    version("main", branch="main")

    variant("top", default=True, description="Build `iotree top`")
    variant("collect", default=True, description="Build `iotree collect`")
    variant("report", default=True, description="Build `iotree report`")
    variant("syscalls", default=True, description="Build `iotree run --syscalls`")

    requires("platform=linux")
    requires("target=x86_64:", "target=aarch64:", policy="one_of")

    depends_on("c", type="build")
    depends_on("cmake@3.20:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("ucx@1.9:", type="build")  # only its headers

    depends_on("bzip2")
    depends_on("curl@7.66:", when="+top")
    depends_on("elfutils@0.176:")
    depends_on("isa-l@2.29:")
    depends_on("json-c@0.14:")
    depends_on("libev@4:")
    depends_on("libseccomp@2.5:", when="+syscalls")
    depends_on("libmicrohttpd@0.9.71:", when="+collect")
    depends_on("ncurses@6.1:", when="+top")
    depends_on("sqlite@3.24:")
    depends_on("util-linux@2.32:")  # for libsmartcols

    # The report's page embeds it, and Spack has no package of it.
    resource(name="chart.js", url="https://registry.npmjs.org/chart.js/-/chart.js-3.9.1.tgz",
             sha256="111e0751796f087a51e94dfed910ccfb1278fd30e584a6e48514dba9ae7e72c6",
             placement="chart.js", when="+report")

    def setup_run_environment(self, env):
        env.prepend_path("PYTHONPATH", self.prefix.lib.iotree.python)

    def cmake_args(self):
        charts = Path(self.stage.source_path, "chart.js")
        return [self.define("BUILD_TESTING", False),
                *(self.define_from_variant(f"IOTREE_{name.upper()}", name)
                  for name in ("top", "collect", "report", "syscalls")),
                self.define("CHART_JS", str(charts / "dist/chart.min.js")),
                self.define("CHART_JS_LICENCE", str(charts / "LICENSE.md"))]
