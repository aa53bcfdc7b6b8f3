"""The folders depend on each other as the table in docs/architecture.md says."""
import re

import pytest

from product import REPOSITORY

PAGE = (REPOSITORY / "docs/architecture.md").read_text()
USES = {folder: uses.replace(",", " ").split()
        for folder, uses in re.findall(r"^\| `(\S+)/` \|.*?\|(.*?)\|", PAGE, re.MULTILINE)}

each_folder = pytest.mark.parametrize("folder", USES)


def within_reach(folder):
    return {folder}.union(*map(within_reach, USES[folder]))


def calls_in(folder, command):
    """The arguments of each call of a CMake command."""
    text = (REPOSITORY / folder / "CMakeLists.txt").read_text()
    return [words.split() for words in re.findall(rf"\b{command}\((.*?)\)", text, re.DOTALL)]


def test_table_has_the_folders_that_are_built_in_their_order():
    (built,) = [words[1:] for words in calls_in(".", "set") if words[0] == "folders"]
    assert list(USES) == [folder for folder in built if folder != "packaging"]


@each_folder
def test_folder_uses_only_those_above_it(folder):
    assert set(USES[folder]) <= set(list(USES)[:list(USES).index(folder)])


@each_folder
def test_includes_stay_within_reach(folder):
    allowed = tuple(f"{name}/" for name in within_reach(folder) | {"iotree"})
    includes = [(source, header) for source in (REPOSITORY / folder).rglob("*.[chS]")
                for header in re.findall(r'^#\s*include "(.*)"', source.read_text(), re.MULTILINE)]

    assert includes
    assert [(source, header) for source, header in includes
            if not header.startswith(allowed)] == []


@each_folder
def test_links_stay_within_reach(folder):
    homes = {words[0]: name for name in USES for words in calls_in(name, "add_library")}
    linked = {homes[word] for words in calls_in(folder, "(?:target_link_libraries|add_companion)")
              for word in words[1:] if word in homes}

    assert linked <= within_reach(folder)
