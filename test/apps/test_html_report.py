"""`report --format html`, in a real browser."""

import itertools
import json
import re
from pathlib import Path

import pytest

FORMATS = Path(__file__).parents[1] / "fixtures/formats"
PAGES = itertools.count()


def row(name, change, verdict="ok", **more):
    figures = {"base_ops": 100, "head_ops": 100 + change, "change_pct": change}
    figures["interval_pct"] = [change - 1, change + 1]
    figures["pair_changes_pct"] = [change - 0.5, change, change + 0.5]
    return {"fullname": name, "verdict": verdict, **figures, **more}


def profile(stacks, library="worker"):
    """From {frames: (milliseconds on base, on head)}."""

    def cost(base, head):
        return {"base_seconds_per_call": base / 1e3, "head_seconds_per_call": head / 1e3}

    grown = [(frames[-1], cost(*ms)) for frames, ms in stacks.items() if ms[1] > ms[0]]
    return {
        "event": "cpu-clock",
        "base_samples": 900,
        "head_samples": 1000,
        "functions": [{"name": name, "object": library, **times} for name, times in grown],
        "stacks": [{"frames": frames, **cost(*ms)} for frames, ms in stacks.items()],
    }


PROFILE = profile(
    {("main", "step", "solve"): (2, 6), ("main", "step"): (2, 2), ("main", "copy"): (3, 2)}
    | {("main", "old"): (1, 0)}
)


@pytest.fixture
def folder(tmp_path):
    """Writes an output folder."""

    def folder(rows, name="cpu", **fields):
        (tmp_path / name).mkdir()
        comparison = {"schema": 1, "threshold_pct": 5, "benchmarks": rows, **fields}
        (tmp_path / name / "comparison.json").write_text(json.dumps(comparison))
        return tmp_path / name

    return folder


@pytest.fixture
def show(repo, browser, tmp_path):
    """Opens the report. Whatever the test then does, the page must load nothing and not fail."""

    def show(*arguments, anchor="", status=0, **view):
        page = tmp_path / f"{next(PAGES)}.html"
        text = repo.rlbench("report", *arguments, "--format", "html", status=status).stdout
        page.write_text(text)
        browser.open(page.as_uri() + anchor, **view)
        return page

    yield show
    assert browser.seen("Runtime.exceptionThrown") == browser.seen("Log.entryAdded") == []
    loaded = {each["request"]["url"] for each in browser.seen("Network.requestWillBeSent")}
    assert len(loaded - {"data:,"}) == 1


def middles(browser, selector, axis="x"):
    boxes = browser.each(selector, "getBoundingClientRect().toJSON()")
    return [box[axis] + box["width" if axis == "x" else "height"] / 2 for box in boxes]


def open_all(browser):
    browser.evaluate("document.querySelectorAll('summary').forEach(each => each.click())")


def choose(browser, label, value):
    browser.evaluate(f"""{{const select = document.querySelector('[aria-label^="{label}"]');
        select.value = {json.dumps(value)}; select.dispatchEvent(new Event("change"))}}""")


def focused(browser):
    return browser.evaluate("document.activeElement.ariaLabel ?? document.activeElement.innerText")


def test_a_comparison_reads_as_it_does_in_the_terminal(repo, show, browser):
    repo.scripted({"fast": 0.01, "same": 0.01, "slow": 0.01, "gone": 0.01})
    repo.scripted({"fast": 0.005, "same": 0.01, "slow": 0.0125, "new": 0.01})
    pairs = repo.compare(status=1)["slow"]["pairs"]
    show(repo.output, "--gate", "--title", "Nightly", status=1)
    (outcome,), (counts,) = browser.each("h1"), browser.each(".counts")
    assert f"{outcome}: {counts}" in repo.printed.stdout
    assert browser.evaluate("document.title") == "Failed · Nightly"
    assert browser.each("summary code") == ["slow", "fast", "gone", "same", "new"]
    assert browser.each("summary .change")[:2] == ["change -20.0%", "change +100.0%"]
    assert browser.each("footer pre")[0].startswith("rlbench compare ")
    browser.mouse("summary", click=True)
    assert browser.each(".pair") == [f"Pair {i + 1}: -20.0%" for i in range(pairs)]
    assert browser.each(".bars .figure")[:2] == ["100.0/s", "80.00/s"]


def test_changes_and_intervals_are_plotted_against_each_rows_threshold(show, folder, browser):
    rows = [row("a", -9, "regression"), row("b", -4.5, "inconclusive")]
    show(folder([*rows, row("c", -9, threshold_pct=20), row("d", 900, "improvement")]))
    choose(browser, "Order", "By name")
    a, b, c, d = middles(browser, "summary .mark")
    caps = middles(browser, "summary .cap")
    limits = middles(browser, "summary .limit")
    zero = middles(browser, "summary .zero")[0]
    assert caps[0] < a < caps[1] < limits[0] < zero < d
    assert caps[2] < limits[1] < b < caps[3] < zero
    assert limits[2] < caps[4] < c
    ticks = dict(zip(browser.each(".axis text"), middles(browser, ".axis text"), strict=True))
    assert ticks["0%"] == pytest.approx(zero, abs=1)
    assert ticks["-5%"] == pytest.approx(limits[0], abs=1)
    # Without colour, the marks and the verdicts still differ.
    assert len(set(browser.each("summary .mark", "getAttribute('d')"))) == 4
    verdicts = browser.each("summary .statement")
    assert verdicts == ["regression", "inconclusive", "ok", "improvement"]


def test_pairs_are_plotted_in_order_around_their_estimate(show, folder, browser):
    show(folder([row("a", -4, pair_changes_pct=[-7, 1, -4])]), anchor="#a")
    low, high, middle = middles(browser, ".pair", "y")
    assert high < middle < middles(browser, ".pairs .limit", "y")[0] < low
    assert middles(browser, ".estimate", "y") == [pytest.approx(middle, abs=1)]
    assert middles(browser, ".pair") == sorted(middles(browser, ".pair"))


def test_memory_failures_and_warnings_of_a_stored_comparison_are_shown(show, folder, browser):
    stored = json.loads((FORMATS / "comparison-schema-1.json").read_text())
    loosened = [{"setting": "threshold", "base_value": 5, "head_value": 9}]
    show(folder([], **stored | {"shard": None, "loosened": loosened, "also_removed": ["x::y"]}))
    open_all(browser)
    text = browser.evaluate("document.body.innerText")
    assert "Warning: the threshold pattern 'replay' matches nothing" in text
    assert "loosens threshold from 5% to 9%" in text
    assert "removes x::y" in text
    assert "memory leak: head grows by 1.000 MiB per round" in text
    assert browser.each(".instead")[0].startswith("failed on head")
    assert browser.each(".output pre") == ["step 1\nstep 2"]
    assert "Peak memorybase125.0 MiBhead130.0 MiB" in browser.each(".bars")
    base, head = browser.each(".bars i", "getBoundingClientRect().width")[:2]
    assert head / base == pytest.approx(113.9 / 126.4, abs=0.01)


def test_devices_and_shards_make_one_page(show, folder, browser, tmp_path):
    for index, name in enumerate("ab", 1):
        shard = {"index": index, "count": 2, "all_fullnames": ["a", "b"]}
        folder([row(name, 0)], f"shard-{index}", shard=shard)
    folder([row("a", -30, "regression")], "gpu", device="cuda")
    show(tmp_path, anchor="#a%20(cpu)")
    assert browser.each("h1") == ["Failed"]
    assert browser.each(".counts") == ["cpu Passed 2 ok", "cuda Failed 1 regression"]
    assert browser.each("summary .name") == ["acuda", "acpu", "bcpu"]
    assert browser.each("[open] .name") == ["acpu"]
    choose(browser, "Run", "1")
    assert browser.each("summary .name") == ["acuda"]


def test_saved_files_have_changes_but_no_pairs_and_say_so(repo, show, browser):
    for name, seconds in (("a.json", 0.01), ("b.json", 0.02)):
        repo.scripted({"work": seconds})
        repo.rlbench("run", "--json", name)
    repo.compare(revisions=("a.json", "b.json"), status=1)
    show(repo.output, anchor="#work")
    assert "machine drift is not ruled out" in browser.each("header")[0]
    assert middles(browser, "summary .mark") < middles(browser, "summary .limit")
    assert browser.each(".cap, .pair") == []
    assert browser.each(".bars .figure")[:2] == ["100.0/s", "50.00/s"]


def test_the_flame_graph_shows_where_the_time_moved(show, folder, browser):
    show(folder([row("a", -20, "regression", profile=PROFILE)]), anchor="#a")

    def widths():
        names = [text.split(":")[0] for text in browser.each(".flame button", "ariaLabel")]
        pixels = browser.each(".flame button", "getBoundingClientRect().width")
        return {name: round(each / pixels[0], 2) for name, each in zip(names, pixels, strict=True)}

    assert browser.each("tbody td") == ["solve worker", "2.000 ms", "6.000 ms", "+4.000 ms"]
    assert widths() == {"all": 1, "main": 1, "copy": 0.2, "step": 0.8, "solve": 0.6}
    assert browser.each(".flame .shrank") == ["▼ copy-1.000 ms"]
    assert browser.each(".flame .grew")[-1] == "▲ solve+4.000 ms"
    choose(browser, "Whose time", "base")
    assert widths()["old"] == pytest.approx(1 / 8, abs=0.01)
    choose(browser, "Whose time", "head")
    browser.mouse("tbody button", click=True)
    assert widths() == {"all": 1, "main": 1, "step": 1, "solve": 1}


def test_the_keyboard_reaches_a_row_and_every_frame(show, folder, browser):
    show(folder([row("a", -20, "regression", profile=PROFILE)]))
    browser.press(*["Tab"] * 4, "Enter", *["Tab"] * 3, "ArrowDown", "ArrowDown")
    assert focused(browser) == "step: 4.000 ms on base, 8.000 ms on head, +4.000 ms"
    assert browser.each(".profile .reading") == [focused(browser)]
    browser.press("ArrowLeft", "Enter")
    assert focused(browser).startswith("copy:")
    assert len(browser.each(".flame button")) == 3
    browser.press("Escape")
    assert len(browser.each(".flame button")) == 5
    assert browser.evaluate("location.hash") == "#a"


def test_thousands_are_all_plotted_and_each_can_be_reached(show, folder, browser):
    rows = [row(f"group{i % 7}::b{i}", i / 1000) for i in range(3000)]
    show(folder([*rows, row("slow", -50, "regression")]))
    assert "".join(browser.each(".dots", "getAttribute('d')")).count("M") == 3001
    assert len(browser.each("summary")) == 100
    browser.evaluate("document.querySelector('.more').click(); scrollTo(0, 0)")
    assert len(browser.each("summary")) == 200
    assert focused(browser).startswith("group1::b99")
    browser.mouse(".overview .area", across=0.9, click=True)
    (name,) = browser.each("[open] summary code")
    assert int(name.partition("::b")[2]) == pytest.approx(2700, abs=30)
    browser.evaluate("document.querySelector('input').select()")
    browser.call("Input.insertText", text="GROUP3 b299")
    assert browser.each("summary code") == ["group3::b2992", "group3::b2999"]
    browser.evaluate("document.querySelector('input').value = ''")
    choose(browser, "Verdict", "Fails the gate")
    assert browser.each("[role=status]") == ["1 of 3,001 benchmarks"]


HOSTILE = [
    "</script><img src=x onerror=alert(1)>",
    "<!--<script>",
    "\"'><svg onload=alert(1)>&amp;{data}{0}${x}",
    "__proto__",
    "日本語" + "x" * 300,
]


@pytest.mark.parametrize("text", HOSTILE, ids=range(len(HOSTILE)))
def test_users_words_stay_text_and_fit_a_narrow_screen(show, folder, browser, text):
    first = row(text, -20, "regression", profile=profile({(text, text): (1, 2)}, text))
    failed = {"fullname": "f", "verdict": "failed", "reason": text, "output": text}
    fields = {"base_label": text, "head_label": text, "device": text, "warnings": [text]}
    folders = folder([first, failed], **fields), folder([], "other")
    show(*folders, "--title", text, width=360)
    open_all(browser)
    for selector in ("summary code", "header code", ".title", ".tag", "tbody button"):
        assert text in browser.each(selector), selector
    assert browser.each(".output pre") == [text]
    assert browser.each(".flame .grew span")[2] == f"▲ {text}"
    assert f"Warning: {text}" in browser.each("header li")
    assert browser.evaluate("document.querySelectorAll('img, script, [onload]').length") == 2
    assert browser.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_hostile_branch_stays_text_and_unseen_characters_are_spelled(repo, show, browser):
    branch = "</script><img/src=x/onerror=alert(1)>"
    repo.scripted({"a\u202e\x1b": 0.01})
    repo.git("branch", branch)
    repo.compare(revisions=(branch, "HEAD"))
    show(repo.output)
    assert browser.each("header code")[0].startswith(f"{branch} (")
    assert browser.each("summary code") == [r"a\u202e\x1b"]


def test_the_policy_stops_markup_scripts_and_loads_that_got_in(show, folder, browser, tmp_path):
    page = show(folder([row("a", 0)]))
    (tmp_path / "beside.js").write_text("window.ran = true")
    planted = '<script>window.ran = true</script><script src="beside.js"></script></body>'
    (tmp_path / "planted.html").write_text(page.read_text().replace("</body>", planted))
    browser.open((tmp_path / "planted.html").as_uri())
    assert browser.each("h1") == ["Passed"]
    assert browser.evaluate("window.ran") is None
    parse = "try { document.body.innerHTML = '<b>' } catch (error) { error.name }"
    assert browser.evaluate(parse) == "TypeError"
    browser.open(page.as_uri())


def test_absurd_figures_and_an_empty_comparison_break_nothing(show, folder, browser):
    show(folder([], "empty"))
    assert browser.each("h1") == ["Nothing decided"]
    rows = [row(f"b{i}", change) for i, change in enumerate([-100, -250, 1e308, -1e308] * 7)]
    rows += [row("c", 0, interval_pct=[5, -5], threshold_pct=0, profile=profile({("f",): (1, 0)}))]
    rows += [row("d", 0, threshold_pct=100, change_pct=None, base_ops=0, profile=profile({}))]
    show(folder(rows, threshold_pct=0))
    open_all(browser)
    assert len(browser.each(".details")) == len(rows)
    assert not re.search("NaN|Infinity|undefined", browser.each("main", "outerHTML")[0])


def luminance(colour):
    """As WCAG defines it."""
    parts = [int(part) / 255 for part in re.findall(r"\d+", colour)[:3]]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in parts]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_is_legible_in_light_and_dark(show, folder, browser, scheme):
    rows = [row("a", -9, "regression"), row("b", -4, "inconclusive"), row("c", 0)]
    show(folder(rows), scheme=scheme)
    style = "computedStyleMap().get('{}').toString()".format
    (panel,) = map(luminance, browser.each("header", style("background-color")))
    assert (panel < 0.1) == (scheme == "dark")
    colours = set(browser.each("p, .statement", style("color")))
    assert len(colours) == 5
    for text in map(luminance, colours):
        assert (max(text, panel) + 0.05) / (min(text, panel) + 0.05) >= 4.5


def test_columns_are_refused_for_a_page(repo, folder):
    flags = ("--format", "html", "--columns", "name")
    assert "--format markdown" in repo.rlbench("report", folder([]), *flags, status=2).stderr
