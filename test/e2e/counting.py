"""Programs that link libiotree, and the JSON dumps that they leave."""
import json
import subprocess
from contextlib import contextmanager
from pathlib import Path

from product import BUILD, PATIENCE, REPOSITORY, Iotree, environment

HEADERS = [f"-I{REPOSITORY}/include"]
LINKED = [*HEADERS, f"-L{BUILD}/lib", "-liotree", f"-Wl,-rpath,{BUILD}/lib"]
PRELOADED = {"LD_PRELOAD": Iotree.preload}

# counted(CLASS, NAME, HITS) makes a node and adds to its one counter.
COUNTED = """
#include <iotree/iotree.h>

iotree_node_t *counted(const char *class_name, const char *name, uint64_t hits)
{
    static const iotree_counter_t counter = {"hits", IOTREE_COUNT, IOTREE_SUM, "look-ups"};
    iotree_class_t *cls;
    iotree_node_t *node;

    CHECK(iotree_class_register(&cls, class_name, NULL, &counter, 1) == IOTREE_OK);
    CHECK(iotree_node_create(&node, cls, IOTREE_ROOT, "%s", name) == IOTREE_OK);
    CHECK(iotree_add(node, 0, hits) == IOTREE_OK);
    return node;
}
"""


def dumps(path):
    """The roots of a file's finished dumps."""
    lines = Path(path).read_text().split("\n")[:-1] if Path(path).exists() else []
    return [json.loads(line)["root"] for line in lines]


def values(node, counter="hits"):
    """{class and name: value} for the nodes under this one that have the counter."""
    found = {}
    for child in node["children"]:
        if counter in child["counters"]:
            found[child["class"] + child["name"]] = child["counters"][counter]
        found |= values(child, counter)
    return found


def pid_of(root):
    return int(root["name"].rpartition(":")[2])


@contextmanager
def started(*command, env=None, status=0):
    """A process that has said "ready". At the end its input is closed, and it must exit with
    `status`, unless that is None."""
    with subprocess.Popen([str(word) for word in command], env=environment(env), text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline() == "ready\n"
            yield process
            process.stdin.close()
            assert status in (None, process.wait(PATIENCE))
        finally:
            process.kill()
