"""`iotree report FOLDER`: the page on a tree of logs, in Chromium."""
import stat
from pathlib import Path

from site_logs import plant


def test_months_are_drawn_by_user_with_the_rest_together(iotree, browser):
    for number in range(1, 7):
        plant(f"a{number}", f"u{number}", number, "2024-11-05", hours=number, written=1024)
    plant("b", "u1", 9, "2025-01-05", hours=1, ranks=100, mount="/", command="wrf")

    assert iotree("report", "logs/").stdout == "logs.html\n"
    assert stat.S_IMODE(Path("logs.html").stat().st_mode) == 0o600
    page = browser.open("logs.html")

    assert page.texts(".verdict") == ["Most rank-hours in I/O went to the user u1 (83%), the "
                                      "application wrf (83%) and the mount / (83%)."]
    assert page.script("const {data} = Chart.getChart(document.querySelector('#users canvas'));"
                       "return [data.labels, data.datasets.map(set => [set.label, set.data])]") == [
        ["2024-11", "2024-12", "2025-01"],
        [["u1", [1, 0, 100]], ["u6", [6, 0, 0]], ["u5", [5, 0, 0]], ["u4", [4, 0, 0]],
         ["2 others", [5, 0, 0]]]]
    assert [(row["Month"], row["Rank-hours"], row["Written"]) for row in page.rows("Months")] == [
        ("2025-01", "100", "1 B"), ("2024-11", "21", "6.00 KiB")]
    assert [row["Mount"] for row in page.rows("Mounts")] == ["/", "/data"]
    assert page.rows("Jobs")[0]["Job"] == "9" and "Accounts" not in page.texts("#links a")


def test_choices_and_gaps_are_on_the_first_screen(iotree, browser):
    plant("a", "u1", day="2024-01-01"), plant("b", "u2", day="2025-01-01")
    Path("logs/bad.darshan").touch()
    iotree("report", "logs", "--since", "2025", "--user", "u*", env={"TZ": "UTC"})
    page = browser.open("logs.html")

    assert page.texts("header .note") == ["1 log · since 2025-01-01 00:00:00 UTC · user u*"]
    assert "1 file or folder could not be read" in page.texts("#overview .alarm")[0]


def test_names_stay_text(iotree, browser):
    plant("a", "<img src=x onerror=alert(1)>", account="</script>\udcff", command="__proto__")
    iotree("report", "logs")
    page = browser.open("logs.html")

    assert page.rows("Users")[0]["User"] == "<img src=x onerror=alert(1)>" and not page.texts("img")
    assert page.rows("Accounts")[0]["Account"] == "</script>\\xff"


def test_no_page_is_made_of_nothing(iotree):
    log = plant("a")

    assert "none of its logs" in iotree("report", "logs", "--user", "x", status=1).stderr
    assert "only from a folder" in iotree("report", log, "--user", "x", status=2).stderr
    assert list(Path().glob("*.html")) == []
