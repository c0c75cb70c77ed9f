"""`report` and `comment`, against the mock of GitHub."""

import json
import time
from html.parser import HTMLParser

import pytest
from github_mock import BOT, READ_TOKEN, WRITE_TOKEN, Fault
from readers import render_markdown

OLD, NEW, NEWEST = "a" * 40, "b" * 40, "c" * 40


def row(name, verdict="ok", change=0.0, **more):
    figures = {"base_ops": 100, "head_ops": 100 + change, "change_pct": change}
    interval = [change - 1, change + 1]
    return {"fullname": name, "verdict": verdict, "interval_pct": interval, **figures, **more}


@pytest.fixture
def folder(tmp_path, github):
    github.open_pull(7, NEW)

    def folder(*rows, name="out", head=NEW, run=1, number=7, **more):
        path = tmp_path / "folders" / name
        path.mkdir(parents=True, exist_ok=True)
        comparison = {"schema": 1, "threshold_pct": 5, "base_sha": "0" * 40, "head_sha": head}
        comparison |= {"benchmarks": list(rows or [row("a")]), **more}
        (path / "comparison.json").write_text(json.dumps(comparison))
        (path / "metadata.json").write_text(json.dumps({"pr_number": number, "run_id": run}))
        return path

    return folder


class Rendered(HTMLParser):
    def __init__(self, markdown):
        super().__init__()
        self.tags, self.code, self.prose, self.cells = set(), [], "", []
        self.in_code = False
        self.feed(render_markdown(markdown))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.in_code = tag == "code"
        if tag == "tr":
            self.cells.append(0)
        elif tag in ("td", "th"):
            self.cells[-1] += 1

    def handle_endtag(self, tag):
        self.in_code = False

    def handle_data(self, data):
        if self.in_code:
            self.code.append(data)
        else:
            self.prose += data


def test_the_first_report_is_posted_and_the_next_edits_it(repo, github, folder):
    assert "Posted" in repo.rlbench("comment", folder()).stdout
    assert github.bodies()[0].startswith("### Passed: 1 ok\n")
    assert "Updated" in repo.rlbench("comment", folder(row("a", "regression", -20))).stdout
    (body,) = github.bodies()
    assert body.startswith("### Failed: 1 regression\n")
    assert github.writes() == ["POST", "PATCH"]


def test_each_title_has_a_comment_of_its_own(repo, github, folder):
    for title in ("GPU", "GPU --> <b>", "GPU"):
        repo.rlbench("comment", folder(), "--title", title)
    assert len(github.bodies()) == 2
    assert "b" not in Rendered(github.bodies()[1]).tags


def test_our_comment_is_found_on_the_third_page(repo, github, folder):
    for _ in range(250):
        github.add_comment("Looks good", "reviewer")
    repo.rlbench("comment", folder())
    repo.rlbench("comment", folder(row("renewed")))
    assert "renewed" in github.comments[250]["body"]
    assert github.writes() == ["POST", "PATCH"]


@pytest.mark.parametrize("login", [BOT, "a-maintainer"])
def test_a_comment_that_quotes_the_marker_is_left_alone(repo, github, folder, login):
    github.login = login
    copy = repo.rlbench("comment", folder(), "--dry-run").stdout
    others = [github.add_comment(copy, who) for who in {"stranger", "other[bot]", BOT} - {login}]
    repo.rlbench("comment", folder(row("first")))
    repo.rlbench("comment", folder(row("second")))
    assert {each["body"] for each in others} == {copy}
    assert github.writes() == ["POST", "PATCH"]


def test_an_app_is_told_how_to_find_its_comment_again(repo, github, folder):
    github.login = "our-app[bot]"
    assert "--author 'our-app[bot]'" in repo.rlbench("comment", folder()).stdout
    repo.rlbench("comment", folder(row("again")), "--author", "our-app[bot]")
    assert github.writes() == ["POST", "PATCH"]


def test_a_read_only_token_gets_the_two_stages_explained(repo, github, folder):
    errors = repo.rlbench("comment", folder(), env={"GITHUB_TOKEN": READ_TOKEN}, status=2).stderr
    for part in ("403", "read-only", "fork", "two-stage", "workflow_run"):
        assert part in errors
    assert github.writes() == ["POST"]


@pytest.mark.parametrize(("method", "status"), [("POST", 403), ("POST", 429), ("GET", 403)])
def test_a_rate_limit_is_waited_out(repo, github, folder, method, status):
    github.faults = [Fault(method, status, {"Retry-After": 1})]
    repo.rlbench("comment", folder())
    limited = next(i for i, each in enumerate(github.seen) if each.method == method)
    assert github.seen[limited + 1].time - github.seen[limited].time >= 1
    assert len(github.bodies()) == 1


def test_a_wait_of_an_hour_is_refused_at_once(repo, github, folder):
    spent = {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(time.time()) + 3600}
    github.faults = [Fault("POST", 403, spent)]
    assert "asks for a wait of 3" in repo.rlbench("comment", folder(), status=2).stderr


@pytest.mark.parametrize(("status", "lands"), [(502, True), (0, True), (502, False)])
def test_a_post_that_fails_is_repeated_only_if_it_did_not_land(repo, github, folder, status, lands):
    github.faults = [Fault("POST", status, lands=lands)]
    assert "Posted" in repo.rlbench("comment", folder()).stdout
    assert len(github.bodies()) == 1
    assert github.writes() == ["POST"] * (1 if lands else 2)


@pytest.mark.parametrize(("method", "status"), [("POST", 503), ("GET", 500), ("POST", 429)])
def test_retries_come_to_an_end(repo, github, folder, method, status):
    github.faults = [Fault(method, status, {"Retry-After": 0}, times=100)]
    assert "in 5 tries" in repo.rlbench("comment", folder(), status=2).stderr
    assert github.faults[0].times == 95


def test_an_older_head_never_replaces_a_newer_one(repo, github, folder):
    repo.rlbench("comment", folder(row("new"), run=1))
    # Even when it is measured again later.
    assert "newer report" in repo.rlbench("comment", folder(row("old"), head=OLD, run=9)).stdout
    github.open_pull(7, NEWEST)
    repo.rlbench("comment", folder(row("old"), head=OLD, run=None))
    assert github.writes() == ["POST"]
    repo.rlbench("comment", folder(row("newest"), head=NEWEST, run=3))
    repo.rlbench("comment", folder(row("earlier run"), head=NEWEST, run=2))
    assert github.writes() == ["POST", "PATCH"]
    assert "newest" in github.bodies()[0]


def test_a_newer_report_that_arrives_during_a_wait_stays(repo, github, folder):
    newer = repo.rlbench("comment", folder(row("new")), "--dry-run").stdout
    github.faults = [
        Fault("POST", 429, {"Retry-After": 0}, meanwhile=lambda: github.add_comment(newer, BOT))
    ]
    repo.rlbench("comment", folder(row("old"), head=OLD))
    assert github.bodies() == [newer]


def test_jobs_that_post_at_once_leave_one_comment_with_the_newer_report(repo, github, folder):
    newer = repo.rlbench("comment", folder(row("new")), "--dry-run").stdout
    github.faults = [
        Fault("POST", 201, lands=True, meanwhile=lambda: github.add_comment(newer, BOT))
    ]
    repo.rlbench("comment", folder(row("old"), head=OLD))
    assert github.bodies() == [newer]


def test_five_thousand_rows_fit_and_the_worst_are_kept(repo, github, folder):
    rows = [row(f"suite::tëst_{i}_" + "語" * 20) for i in range(4000)]
    rows += [row(f"slow_{i}", "regression", -6 - i / 20) for i in range(999)]
    rows.append({"fullname": "crash", "verdict": "failed", "output": "x\n" * 100_000})
    repo.rlbench("comment", folder(*rows))
    (body,) = github.bodies()
    assert 65000 < len(body.encode()) <= 65536
    assert body.startswith("### Failed: 999 regressions, 1 failed, 4000 ok\n")
    shown = [line.split("`")[1] for line in body.splitlines() if line.startswith("| `")]
    assert shown == ["crash", *(f"slow_{998 - i}" for i in range(len(shown) - 1))]
    assert f"{5000 - len(shown)} of the 5000 rows did not fit" in body
    assert Rendered(body).code[-1].startswith("rlbench compare ")


HOSTILE = [
    "a|b",
    "a\\|b",
    "`tick` ``two``",
    "line\n\n# heading",
    "</details><img src=x onerror=alert(1)>",
    "<!-- open",
    "@octocat @org/team #1",
    "[link](https://example.invalid) www.example.invalid",
    "**bold** $x$ :smile: &amp;",
]


def test_names_stay_text(repo, github, folder):
    rows = [
        row(f"{name}{end}", verdict, -9, reason=name, output=f"```\n{name}", renamed_from=name)
        for name in HOSTILE
        for end, verdict in (("", "regression"), (" gone", "removed"))
    ]
    loosened = [{"setting": name, "fullname": name} for name in HOSTILE]
    words = {"warnings": HOSTILE, "arguments": HOSTILE, "base_label": HOSTILE[4]}
    one = folder(*rows, loosened=loosened, **words)
    repo.rlbench("comment", one, folder(name="two", device="<i>@x|"), "--title", "<u>@y")
    page = Rendered(github.bodies()[0])
    assert page.tags <= {
        *("h3", "p", "table", "thead", "tbody", "tr", "th", "td", "ul", "li", "code", "pre"),
        *("strong", "details", "summary", "blockquote"),
    }
    assert not set("@#<>|`$&*") & set(page.prose)
    assert len(page.cells) == len(rows) + 3
    assert set(page.cells) == {9}
    for name in HOSTILE:
        assert page.code.count(name.replace("\n", "\\n")) >= 3, name


def test_cpu_and_gpu_share_one_comment_that_ends_with_their_commands(repo, github, folder):
    folder(row("a"), name="cpu", arguments=["x", "y"])
    arguments = ["x", "y", "--device", "cuda", "-k", "a|b"]
    gpu = folder(row("a", "regression", -30), name="gpu", device="cuda", arguments=arguments)
    repo.rlbench("comment", gpu.parent)
    (body,) = github.bodies()
    assert body.startswith("### Failed (cuda): 1 regression · Passed (cpu): 1 ok\n")
    commands = "rlbench compare x y\nrlbench compare x y --device cuda -k 'a|b'\n"
    assert Rendered(body).code[-1] == commands
    assert body.startswith(repo.rlbench("report", gpu.parent, "--format", "markdown").stdout)
    table = repo.rlbench("report", gpu.parent, "--gate", status=1).stdout
    assert table.index("Passed: 1 ok") < table.index("run:  cuda") < table.index("Failed: 1 reg")


def test_a_dry_run_needs_no_token_and_sends_nothing(repo, github, folder):
    printed = repo.rlbench("comment", folder(), "--dry-run", env={"GITHUB_TOKEN": ""}).stdout
    assert github.seen == []
    repo.rlbench("comment", folder())
    assert github.bodies() == [printed]


def test_a_redirect_is_followed_but_the_token_stays_on_its_server(repo, github, folder):
    moved = f"{github.url}/api/v3/repositories/1/issues/7/comments"
    github.faults = [Fault("POST", 307, {"Location": moved})]
    repo.rlbench("comment", folder())
    assert len(github.bodies()) == 1
    # The same mock, under another name.
    github.faults = [Fault("GET", 301, {"Location": moved.replace("127.0.0.1", "localhost")})]
    github.seen.clear()
    assert "another server" in repo.rlbench("comment", folder(), status=2).stderr
    assert len(github.seen) == 1


@pytest.mark.parametrize(
    ("flags", "variables", "expected"),
    [
        ((), {"GITHUB_TOKEN": ""}, "GITHUB_TOKEN is not set"),
        ((), {"GITHUB_TOKEN": "expired-secret"}, "wrong or has expired"),
        ((), {"GITHUB_TOKEN": "secret\nX: y"}, "control characters"),
        ((), {"GITHUB_REPOSITORY": ""}, "--repo OWNER/NAME"),
        (("--repo", "../user"), {}, "not a repository's name"),
        (("--pr", "8"), {}, "404"),
        (("--pr", "0"), {}, "1 or more"),
        (("--columns", "name,maen"), {}, "did you mean 'mean'?"),
        (("absent",), {}, "'absent' is not a folder"),
        ((".",), {}, "holds no comparison.json"),
    ],
)
def test_a_mistake_is_named_and_shows_no_token(repo, github, folder, flags, variables, expected):
    errors = repo.rlbench("comment", folder(), *flags, env=variables, status=2).stderr
    assert expected in errors
    assert "hint: " in errors
    assert "secret" not in errors
    assert WRITE_TOKEN not in errors
    assert github.comments == []


@pytest.fixture
def second_stage(tmp_path):
    def variables(head=NEW, conclusion="success"):
        run = {"id": 5, "event": "pull_request", "head_sha": head, "conclusion": conclusion}
        run |= {"head_branch": "topic", "head_repository": {"full_name": "acme/widgets"}}
        (tmp_path / "event.json").write_text(json.dumps({"workflow_run": run}))
        path = str(tmp_path / "event.json")
        return {"GITHUB_EVENT_NAME": "workflow_run", "GITHUB_EVENT_PATH": path}

    return variables


def test_an_artifact_cannot_choose_its_pull_request_or_head(repo, github, folder, second_stage):
    github.open_pull(8, NEW, repository="victim/widgets")
    errors = repo.rlbench("comment", folder(number=8), env=second_stage(), status=2).stderr
    assert "not the one that the workflow run was for" in errors
    errors = repo.rlbench("comment", folder(), env=second_stage(OLD), status=2).stderr
    assert "the workflow run was of" in errors
    stale = repo.rlbench("comment", folder(head=OLD), env=second_stage(OLD))
    assert "Posted nothing" in stale.stdout
    assert github.writes() == []


def test_an_artifact_supplies_no_markup_verdict_or_run(repo, github, folder, second_stage):
    path = folder(row("a", "regression", -50), passed=True, run=10**18)
    (path / "report.md").write_text("### Passed @everyone")
    repo.rlbench("comment", path, env=second_stage())
    (body,) = github.bodies()
    assert body.startswith("### Failed")
    assert body.endswith(" run=5 -->")
    assert "everyone" not in body
    (path / "metadata.json").unlink()
    (path / "metadata.json").symlink_to(path / "report.md")
    assert "not a plain file" in repo.rlbench("comment", path, env=second_stage(), status=2).stderr


def test_a_failed_run_whose_results_pass_is_flagged(repo, github, folder, second_stage):
    repo.rlbench("comment", folder(), env=second_stage(conclusion="failure"))
    assert "results may be missing" in github.bodies()[0].splitlines()[0]
