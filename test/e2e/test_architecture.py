"""The folders depend on each other as the table in docs/architecture.md says."""
import re

import pytest

from product import REPOSITORY

PAGE = (REPOSITORY / "docs/architecture.md").read_text()
USES = {folder: uses.replace(",", " ").split()
        for folder, uses in re.findall(r"^\| `(\S+)/` \|.*?\|(.*?)\|", PAGE, re.MULTILINE)}
WITHOUT_C = {"contrib/python", "contrib/packaging"}

each_folder = pytest.mark.parametrize("folder", USES)


def within_reach(folder):
    return {folder}.union(*map(within_reach, USES[folder]))


def home_of(path):
    """The innermost folder of the table that holds it."""
    return max((folder for folder in USES if f"{path}/".startswith(f"{folder}/")), key=len,
               default=None)


def files_of(folder, pattern):
    return [path for path in (REPOSITORY / folder).rglob(pattern)
            if home_of(path.relative_to(REPOSITORY)) == folder]


def calls_in(folder, command):
    """The arguments of each call of a CMake command."""
    text = "".join(path.read_text() for path in files_of(folder, "CMakeLists.txt"))
    return [words.split() for words in re.findall(rf"\b{command}\((.*?)\)", text, re.DOTALL)]


def test_table_has_the_folders_that_are_built_in_their_order():
    text = (REPOSITORY / "CMakeLists.txt").read_text()
    built = re.search(r"set\(folders (.*?)\)", text, re.DOTALL)[1].split()
    listed = [next(top for top in built if f"{folder}/".startswith(f"{top}/")) for folder in USES]

    assert list(dict.fromkeys(listed)) == [top for top in built if top not in WITHOUT_C]


def test_every_source_of_a_listed_folder_has_a_row():
    tops = {folder.split("/")[0] for folder in USES} - {"contrib"}
    assert [source for top in tops for source in (REPOSITORY / top).rglob("*.[chS]")
            if not home_of(source.relative_to(REPOSITORY))] == []


@each_folder
def test_folder_uses_only_those_above_it(folder):
    assert set(USES[folder]) <= set(list(USES)[:list(USES).index(folder)])


@each_folder
def test_includes_stay_within_reach(folder):
    includes = [(source, header) for source in files_of(folder, "*.[chS]")
                for header in re.findall(r'^#\s*include "(.*)"', source.read_text(), re.MULTILINE)]

    assert includes
    assert [(source, header) for source, header in includes
            if home_of(header) not in within_reach(folder)
            and not header.startswith("iotree/")] == []


@each_folder
def test_links_stay_within_reach(folder):
    homes = {words[0]: name for name in USES for words in calls_in(name, "add_library")}
    linked = {homes[word] for words in calls_in(folder, "(?:target_link_libraries|add_companion)")
              for word in words[1:] if word in homes}

    assert linked <= within_reach(folder)
