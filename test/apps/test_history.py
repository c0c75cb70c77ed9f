"""`history add`, in a folder and on a branch, and the dashboard in Chromium."""

import base64
import json
import os
import random
import shutil
from pathlib import Path

import pytest
from github_mock import READ_TOKEN, Fault

PREFIX = "window.BENCHMARK_DATA = "
FIXTURE = Path(__file__).parents[1] / "fixtures/formats/history-data.js"


def parse(text):
    assert text.startswith(PREFIX)
    return json.loads(text.removeprefix(PREFIX))


def commit(number):
    return f"{number:07x}".ljust(40, "0")


@pytest.fixture
def site(tmp_path):
    return tmp_path / "site"


@pytest.fixture
def results(tmp_path):
    def results(number, **ops):
        benchmarks = [
            {"fullname": name, "stats": {"ops": value, "stddev": 1e-6, "rounds": 40}}
            for name, value in ops.items()
        ]
        file = tmp_path / f"{number}.json"
        file.write_text(
            json.dumps({"commit_info": {"id": commit(number)}, "benchmarks": benchmarks})
        )
        return file

    return results


@pytest.fixture
def add(repo, github, site):
    def add(file, *flags, name="CPU", **options):
        return repo.rlbench(
            "history", "add", file, "--dir", site, "--name", name, *flags, **options
        )

    return add


def runs(site, name="CPU"):
    return parse((site / "data.js").read_text())["entries"][name]


def test_a_real_run_is_recorded_with_its_commit(repo, github, add, site, tmp_path):
    head = repo.scripted({"a": 0.004})
    repo.rlbench("run", "--json", tmp_path / "run.json")
    assert "Added" in add(tmp_path / "run.json").stdout
    (run,) = runs(site)
    assert run["commit"] == {
        "author": {"name": "test", "email": "test@example.invalid"},
        "committer": {"name": "test", "email": "test@example.invalid"},
        "id": head,
        "message": "A change",
        "timestamp": repo.git("log", "-1", "--format=%cI"),
        "url": f"{github.url}/acme/widgets/commit/{head}",
    }
    (bench,) = run["benches"]
    assert (run["tool"], bench["name"], bench["unit"]) == ("pytest", "a", "iter/sec")
    assert bench["value"] == pytest.approx(250)
    assert bench["range"].startswith("stddev: ")
    _, mean, unit, _, rounds = bench["extra"].split()
    assert (float(mean), unit) == (pytest.approx(4), "msec")
    assert int(rounds) >= 5


@pytest.mark.parametrize("source", ["fixture", "sample"])
def test_an_existing_history_carries_on_with_nothing_lost(add, results, site, source):
    if source == "sample" and "RLBENCH_SAMPLES" not in os.environ:
        pytest.skip("RLBENCH_SAMPLES is not set")
    file = (
        FIXTURE
        if source == "fixture"
        else Path(os.environ["RLBENCH_SAMPLES"], "tensordict_data.js")
    )
    site.mkdir()
    shutil.copyfile(file, site / "data.js")
    (site / "index.html").write_text("their page")
    before, name = parse(file.read_text()), "CPU Benchmark Results"
    last = before["entries"][name][-1]["benches"][0]
    printed = add(results(1, **{last["name"]: last["value"] / 3}), name=name).stdout
    assert "a ratio of 300%" in printed
    after = parse((site / "data.js").read_text())
    assert after["entries"][name].pop()["commit"]["id"] == commit(1)
    assert after.pop("lastUpdate") > before.pop("lastUpdate")
    assert json.dumps(after) == json.dumps(before)
    assert (site / "index.html").read_text() == "their page"
    add(results(2, a=1), "--replace-dashboard")
    assert (site / "index.html").read_text().startswith("<!doctype html>")


def test_a_rerun_replaces_its_entry_and_the_count_is_bounded(add, results, site):
    for number in (1, 2, 3):
        add(results(number, a=100))
    assert "Replaced" in add(results(2, a=90)).stdout
    assert [run["benches"][0]["value"] for run in runs(site)] == [100, 90, 100]
    add(results(4, a=100), "--max-count", "2")
    assert [run["commit"]["id"] for run in runs(site)] == [commit(3), commit(4)]


def test_an_alert_needs_more_than_the_threshold_and_keeps_one_comment(github, add, results, site):
    flags = ("--fail-on-alert", "--comment-on-alert", "--cc", "@one, org/two")
    add(results(1, a=100, b=100), *flags)
    add(results(2, a=50, b=100), *flags)
    assert github.seen == []
    assert "Alert: a: " in add(results(2, a=94, b=100), "--alert-threshold", "105").stdout
    github.faults = [Fault("POST", 502, {"Retry-After": 0}, lands=True)]
    add(results(2, a=49, b=100), *flags, status=1)
    add(results(2, a=40, b=100), *flags, status=1)
    (comment,) = github.comments
    assert comment["on"] == f"commits/{commit(2)}"
    assert "| `a` | 100.0/s | 40.00/s | 250% |\n\ncc @one @org/two\n" in comment["body"]
    assert runs(site)[-1]["benches"][0]["value"] == 40


@pytest.mark.parametrize(
    "text",
    [
        "",
        "<html>",
        '{"entries": {}}',
        PREFIX + '{"entries": {"CPU": [',
        PREFIX + '{"entries": []}',
        PREFIX + '{"entries": {"CPU": [{"commit": 1}]}}',
        PREFIX + '{\n<<<<<<< HEAD\n"entries": {}}',
    ],
)
def test_an_unreadable_history_is_an_error_and_stays_untouched(add, results, site, text):
    site.mkdir()
    (site / "data.js").write_text(text)
    errors = add(results(1, a=1), status=2).stderr
    assert "data.js" in errors
    assert "left as it is" in errors
    assert {path.name: path.read_text() for path in site.iterdir()} == {"data.js": text}


@pytest.mark.parametrize(
    ("ops", "flags", "expected"),
    [
        ({"a": 0}, (), "zero, negative or not a finite"),
        ({"a": float("nan")}, (), "zero, negative or not a finite"),
        ({}, (), "holds no benchmarks"),
        ({"a": 1}, ("--alert-threshold", "5%"), "105% is 5% slower"),
        ({"a": 1}, ("--max-count", "0"), "below 1"),
        ({"a": 1}, ("--cc", "<b>"), "not a GitHub user"),
        ({"a": 1}, ("--commit", "nowhere"), "'nowhere' is no commit"),
        ({"a": 1}, ("--push",), "not inside the branch"),
        ({"a": 1}, ("--branch", "pages"), "requires --push"),
    ],
)
def test_a_mistake_adds_nothing(add, results, site, ops, flags, expected):
    assert expected in add(results(1, **ops), *flags, status=2).stderr
    assert not (site / "data.js").exists()


def test_runs_that_add_to_one_folder_at_once_all_land(repo, github, results, site):
    flags = ("--dir", site, "--name", "CPU")
    adding = [repo.start("history", "add", results(n, a=1), *flags) for n in range(1, 7)]
    assert [(each.communicate()[1], each.returncode) for each in adding] == [("", 0)] * 6
    assert len(runs(site)) == 6


PUSH = ("--dir", "dev/bench", "--name", "CPU", "--push")

# Holds the first push until a second has arrived, so that both were made from the same tip.
RENDEZVOUS = """#!/bin/sh
touch "arrived.$$"
for _ in $(seq 600); do [ "$(ls arrived.* | wc -l)" -ge 2 ] && exit; sleep 0.05; done
exit 1
"""


@pytest.fixture
def origin(repo, github):
    repo.write("README.md", "Their site")
    repo.commit()
    repo.git("init", "--bare", str(github.bare))
    repo.git("remote", "add", "origin", str(github.bare))
    return lambda *arguments: repo.git("--git-dir", str(github.bare), *arguments)


def hook(github, text):
    (github.bare / "hooks").mkdir(exist_ok=True)
    (github.bare / "hooks/pre-receive").write_text(text)
    (github.bare / "hooks/pre-receive").chmod(0o755)


@pytest.mark.parametrize("branch_exists", [True, False])
def test_two_concurrent_pushes_both_land(repo, github, origin, results, branch_exists):
    if branch_exists:
        repo.git("push", "--quiet", "origin", "main:gh-pages")
    hook(github, RENDEZVOUS)
    state = repo.git("for-each-ref") + repo.git("count-objects") + repo.git("status", "--short")
    adding = [repo.start("history", "add", results(n, a=1), *PUSH) for n in (1, 2)]
    errors = "".join(each.communicate()[1] for each in adding)
    assert [each.returncode for each in adding] == [0, 0], errors
    assert "Another push reached gh-pages first" in errors
    pushed = parse(origin("show", "gh-pages:dev/bench/data.js"))["entries"]["CPU"]
    assert {run["commit"]["id"] for run in pushed} == {commit(1), commit(2)}
    files = ["README.md"] * branch_exists + ["dev/bench/data.js", "dev/bench/index.html"]
    assert origin("ls-tree", "-r", "--name-only", "gh-pages").split() == files
    assert state == repo.git("for-each-ref") + repo.git("count-objects") + repo.git(
        "status", "--short"
    )


def test_an_unreadable_history_on_the_branch_is_not_pushed_over(repo, origin, results):
    repo.write("bench/data.js", PREFIX + "{")
    tip = repo.commit()
    repo.git("push", "--quiet", "origin", "main:pages")
    flags = ("--dir", "./bench/", "--name", "CPU", "--push", "--branch", "pages")
    assert "cut off" in repo.rlbench("history", "add", results(1, a=1), *flags, status=2).stderr
    assert origin("rev-parse", "pages") == tip


def test_the_given_token_pushes_rather_than_that_of_the_checkout(repo, github, origin, results):
    repo.git("remote", "set-url", "origin", f"{github.url}/acme/widgets")
    left = base64.b64encode(f"x-access-token:{READ_TOKEN}".encode()).decode()
    repo.git("config", f"http.{github.url}/.extraheader", f"AUTHORIZATION: basic {left}")
    adding = ("history", "add", results(1, a=1), *PUSH)
    errors = repo.rlbench(*adding, env={"GITHUB_TOKEN": ""}, status=2).stderr
    assert "403" in errors
    assert "contents: write" in errors
    repo.rlbench(*adding)
    assert commit(1) in origin("show", "gh-pages:dev/bench/data.js")


@pytest.fixture
def show(add, results, site, browser):
    """Opens the dashboard on {name: a value for each commit}."""

    def show(series, message="A change", url="https://example.invalid/commit/", query="", **size):
        add(results(1, a=1))
        history = [
            {
                "commit": {"id": commit(i), "message": message, "url": url + commit(i)},
                "date": 1.7e12 + i * 864e5,
                "tool": "pytest",
                "benches": [
                    {"name": name, "value": value, "unit": "iter/sec"}
                    for name, value in zip(series, values, strict=True)
                ],
            }
            for i, values in enumerate(zip(*series.values(), strict=True))
        ]
        data = {"lastUpdate": 1.7e12, "repoUrl": url, "entries": {"CPU": history}}
        (site / "data.js").write_text(PREFIX + json.dumps(data))
        browser.open((site / "index.html").as_uri() + query, **size)
        assert browser.seen("Runtime.exceptionThrown") == browser.seen("Log.entryAdded") == []

    return show


def noisy(levels, seed=1, deviation=0.015):
    noise = random.Random(seed)
    return [level * noise.lognormvariate(0, deviation) for level in levels]


SERIES = {
    "envs::steady": noisy([100] * 60),
    "envs::stepped": noisy([100] * 25 + [88] * 35, seed=2),
    "envs::spiky": noisy([100] * 20 + [40] + [100] * 20 + [50] * 2 + [100] * 15 + [45] * 2, seed=3),
    "replay::dip": noisy([100] * 10 + [70] * 8 + [100] * 42, seed=4),
}


def test_the_dashboard_charts_each_benchmark_and_loads_only_its_data(show, browser, site):
    show(SERIES)
    assert browser.each("article h3") == list(SERIES)
    assert browser.each("article polyline", "points.length") == [60] * 4
    loaded = {each["request"]["url"] for each in browser.seen("Network.requestWillBeSent")}
    assert loaded - {"data:,"} == {(site / name).as_uri() for name in ("index.html", "data.js")}


def test_lasting_changes_are_marked_and_spikes_are_not(show, browser):
    show(SERIES)
    assert browser.each("article", "querySelectorAll('.mark').length") == [0, 1, 0, 2]
    assert browser.each("li b", "className") == ["worse", "better", "worse"]
    assert browser.each("li a", "href") == [
        f"https://example.invalid/commit/{commit(i)}" for i in (25, 18, 10)
    ]
    assert float(browser.each("li b")[0].split("%")[0]) == pytest.approx(-12, abs=1.5)


def test_noise_is_rarely_marked_and_a_small_step_usually_is(show, browser):
    show(SERIES)

    def marked(levels, deviation):
        series = [noisy(levels, seed, deviation) for seed in range(200)]
        return browser.evaluate(f"{series}.filter(each => lastingChanges(each).length).length")

    assert marked([100] * 100, 0.05) <= 2
    assert marked([100] * 10, 0.05) <= 2
    assert marked([100] * 50 + [95] * 50, 0.02) >= 195


def test_changed_work_is_not_marked(show, browser):
    show(SERIES)
    benches = [{"name": "a", "value": 1200 / items, "items": items} for items in [3] * 9 + [6] * 9]
    history = json.dumps([{"benches": [bench]} for bench in benches])
    assert browser.evaluate(f"seriesOf({history})[0].points.map(p => p.value)") == [200] * 18


def test_the_filter_narrows_the_charts(show, browser):
    show(SERIES, query="?filter=replay")
    assert browser.each("h3") == ["replay::dip"]
    browser.evaluate("document.getElementById('filter').select()")
    browser.call("Input.insertText", text="ENVS st")
    assert browser.each("h3") == ["envs::steady", "envs::stepped"]
    browser.mouse("#stepped", click=True)
    assert browser.each("h3") == ["envs::stepped"]
    assert browser.each("#count") == ["1 of 4 benchmarks"]


def test_pointing_at_a_chart_links_to_that_commit_on_a_narrow_screen_too(show, browser):
    show(SERIES, message="A long subject " * 20, width=360)
    assert browser.each(".plot", "href")[0].endswith(commit(59))
    browser.mouse(".plot", across=0.05)
    assert browser.each(".plot", "href")[0].endswith(commit(0))
    assert browser.each(".reading a")[0] == commit(0)[:7]
    assert browser.evaluate("document.documentElement.scrollWidth") <= 360


def test_text_from_the_history_stays_text_in_the_dashboard(show, browser):
    name = "</script><img src=x onerror=alert(1)>"
    show({name: SERIES["envs::stepped"]}, message=name, url="javascript:alert(1)//")
    assert browser.each("h3") == [name]
    assert name in browser.each("li")[0]
    assert browser.evaluate("document.images.length") == 0
    assert browser.each("a[href]", "getAttribute('href')") == ["data.js"]


def test_a_renamed_benchmark_keeps_its_alerts_and_its_chart(repo, add, results, site, browser):
    add(results(1, old=100))
    repo.scripted({}, '[aliases]\n"old" = "new"')
    assert "Alert: new: 100.0/s" in add(results(2, new=10)).stdout
    browser.open((site / "index.html").as_uri())
    assert browser.each("h3") == ["new"]
    assert browser.each("polyline", "points.length") == [2]
