"""Reads the Markdown pages: their fenced blocks, links and anchors.

A block of commands has the language `sh`, or `console` if it has prompts and output. One that a
test can't run has the line `<!-- not run: WHY -->` right before it. A block of the language
`diff` is an edit that the reader is to make, and its command is `patch`.
"""
import re
import shlex
from collections import Counter, namedtuple

from product import REPOSITORY

MANUAL = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]

FENCED = re.compile(r"^(<!-- not run: [^\n]+ -->\n)?```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
SPAN = re.compile(r"`([^`\n]+)`")

Block = namedtuple("Block", "language text runs")


def blocks(page):
    return [Block(language, text, not marker)
            for marker, language, text in FENCED.findall(page.read_text())]


def commands(block):
    """Its shell text, without prompts and output. Other kinds of block have none."""
    if block.language == "console":
        return "".join(re.findall(r"^\w*\$ (.*\n)", block.text, re.MULTILINE))
    if block.language == "diff":
        return f"patch -p0 --fuzz=0 <<'END_OF_PATCH'\n{block.text}END_OF_PATCH\n"
    return block.text if block.language == "sh" else ""


def prose(page):
    return FENCED.sub("", page.read_text())


def iotree_calls(page):
    """(command, flags) for each `iotree COMMAND ...` in its blocks of commands and its prose."""
    lines = [re.sub(r"(^| )#.*", "", line)
             for block in blocks(page) for line in commands(block).splitlines()]

    for line in lines + SPAN.findall(prose(page)):
        for command, rest in re.findall(r"(?:^|[ /])iotree ([a-z]+)\b(.*?)(?= -- | \| |$)", line):
            words = [word.strip("[]") for word in shlex.split(rest)]
            yield command, [word.split("=")[0] for word in words if re.match(r"--?[a-z]", word)]


def links(page):
    """The targets of its relative links and pictures."""
    targets = re.findall(r"\]\(([^)\s]+)\)", SPAN.sub("", prose(page)))
    return [target for target in targets if "://" not in target]


def anchors(page):
    """Those that GitHub gives its headings."""
    seen, found = Counter(), set()

    for heading in re.findall(r"^#+ (.+)$", prose(page), re.MULTILINE):
        anchor = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        found.add(f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor)
        seen[anchor] += 1
    return found
