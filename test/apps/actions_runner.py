"""Runs a workflow's jobs as a GitHub runner would. Its shell steps and those of action.yml are
the real ones; GitHub's own actions are stood in for by copying folders."""

import itertools
import json
import os
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from github_mock import READ_TOKEN, REPOSITORY, WRITE_TOKEN
from readers import ROOT, load_yaml

WORD = re.compile(r"'[^']*'|[A-Za-z_][\w.*-]*\(?|&&|\|\||!(?!=)")
FUNCTIONS = {
    "fromJSON": json.loads,
    "contains": lambda whole, part: part in (whole or ()),
    "cancelled": lambda: False,
}


def look_up(value, names):
    for position, name in enumerate(names):
        if name == "*":
            return [look_up(item, names[position + 1 :]) for item in value or ()]
        value = value.get(name) if isinstance(value, dict) else None
    return value


def evaluate(expression, context):
    def translate(found):
        word = found[0]
        if word[0] == "'" or word[-1] == "(":
            return word
        operator = {"&&": " and ", "||": " or ", "!": " not "}.get(word)
        return operator or repr(look_up(context, word.split(".")))

    return eval(WORD.sub(translate, expression).strip(), dict(FUNCTIONS))


def expand(text, context):
    return re.sub(r"\$\{\{(.*?)\}\}", lambda found: str(evaluate(found[1], context) or ""), text)


def bare(expression):
    return expression.removeprefix("${{").removesuffix("}}")


def should_run(item, context, failed):
    condition = bare(item.get("if", "'yes'"))
    return evaluate(condition, context) and (not failed or "cancelled()" in condition)


def read_outputs(file):
    pairs = re.findall(r"(?ms)^([\w-]+)(?:=(.*?)$|<<(\w+)\n(.*?)\n\3$)", file.read_text())
    return {name: value or lines for name, value, _, lines in pairs}


@dataclass
class Job:
    name: str
    matrix: dict
    failed: bool = False
    log: str = ""
    summary: str = ""
    outputs: dict = field(default_factory=dict)


class Runner:
    def __init__(self, home, github, environment):
        self.home = home
        self.github = github
        self.environment = {k: v for k, v in environment.items() if k != "GITHUB_TOKEN"}
        self.run_ids = itertools.count(100)
        self.attempt = 1
        self.variables = {}
        self.caches = {}
        self.saved_keys = []
        # Is given each checkout, to change it as another kind of runner would.
        self.after_checkout = lambda workspace: None
        # The action as it is published, but for its launcher: the tool is built already.
        self.action = home / "action"
        shutil.copytree(ROOT / "scripts", self.action / "scripts")
        (self.action / "scripts/rlbench").unlink()
        (self.action / "scripts/rlbench").symlink_to(os.environ["RLBENCH"])

    def artifacts(self, run_id):
        return self.home / "artifacts" / str(run_id)

    def run(self, text, event_name, event, sha, from_fork=False, skip=(), ref_name="main"):
        """Returns the jobs that ran. `skip` are the matrix entries whose runner is lost."""
        workflow = load_yaml(text)
        assert event_name in workflow["on"]
        self.run_id = next(self.run_ids)
        writes = "write" in workflow["permissions"].values() and not from_fork
        github = {"event": event, "event_name": event_name, "sha": sha, "run_id": self.run_id}
        github |= {"ref_name": ref_name, "repository": REPOSITORY}
        github["token"] = WRITE_TOKEN if writes else READ_TOKEN
        jobs = []
        for name, definition in workflow["jobs"].items():
            results = {job.name: {"result": "success"} for job in jobs}
            results |= {job.name: {"result": "failure"} for job in jobs if job.failed}
            context = {"github": github, "vars": self.variables, "needs": results}
            if not should_run(definition, context, any(job.failed for job in jobs)):
                continue
            for index, matrix in enumerate(self.matrices(definition, context)):
                if matrix not in skip:
                    jobs.append(Job(name, matrix))
                    own = {"matrix": matrix, "strategy": {"job-index": str(index)}}
                    self.run_job(jobs[-1], definition["steps"], context | own)
        return jobs

    @staticmethod
    def matrices(definition, context):
        axes = {
            name: values if isinstance(values, list) else evaluate(bare(values), context)
            for name, values in definition.get("strategy", {}).get("matrix", {}).items()
        }
        return [dict(zip(axes, each, strict=True)) for each in itertools.product(*axes.values())]

    def run_job(self, job, steps, context):
        self.workspace, self.temp = self.home / "work space", self.home / "temp"
        for folder in (self.workspace, self.temp):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
        (self.temp / "event.json").write_text(json.dumps(context["github"]["event"]))
        self.run_steps(job, steps, context)

    def run_steps(self, job, steps, context):
        context = context | {"steps": {}}
        for step in steps:
            if not should_run(step, context, job.failed):
                continue
            given = {name: expand(value, context) for name, value in step.get("with", {}).items()}
            if "run" in step:
                outputs = self.shell(job, step, context)
            elif step["uses"].startswith(("./", "OWNER/rlbench@")):
                outputs = job.outputs = self.composite(job, step["uses"], given, context)
            else:
                name = re.sub(r"\W", "_", step["uses"].removeprefix("actions/").split("@")[0])
                outputs = getattr(self, name)(given, context["github"])
            context["steps"][step.get("id")] = {"outputs": outputs}
        return context

    def composite(self, job, uses, given, context):
        action = load_yaml((ROOT / "action.yml").read_text())
        assert set(given) <= set(action["inputs"])
        inputs = {k: expand(v.get("default", ""), context) for k, v in action["inputs"].items()}
        repository, _, ref = uses.removeprefix("./").partition("@")
        github = context["github"] | {"action_repository": repository, "action_ref": ref}
        inner = {"github": github, "inputs": inputs | given, "strategy": context["strategy"]}
        inner = self.run_steps(job, action["runs"]["steps"], inner)
        return {name: expand(each["value"], inner) for name, each in action["outputs"].items()}

    def shell(self, job, step, context):
        assert "${{" not in step["run"], "text from outside must not become shell code"
        files = Path(tempfile.mkdtemp(dir=self.temp))
        for name in ("outputs", "summary"):
            (files / name).touch()
        github = context["github"]
        variables = {
            "GITHUB_ACTIONS": "true",
            "GITHUB_ACTION_PATH": self.action,
            "GITHUB_EVENT_NAME": github["event_name"],
            "GITHUB_EVENT_PATH": self.temp / "event.json",
            "GITHUB_JOB": job.name,
            "GITHUB_OUTPUT": files / "outputs",
            "GITHUB_REF_NAME": github["ref_name"],
            "GITHUB_RUN_ATTEMPT": self.attempt,
            "GITHUB_RUN_ID": github["run_id"],
            "GITHUB_SHA": github["sha"],
            "GITHUB_STEP_SUMMARY": files / "summary",
            "RUNNER_ARCH": "X64",
            "RUNNER_OS": "Linux",
            "RUNNER_TEMP": self.temp,
        } | {name: expand(value, context) for name, value in step.get("env", {}).items()}
        result = subprocess.run(
            ("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]),
            cwd=self.workspace,
            env=self.environment | {name: str(value) for name, value in variables.items()},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        job.failed |= result.returncode != 0
        job.log += result.stdout
        job.summary += (files / "summary").read_text()
        return read_outputs(files / "outputs")

    def checkout(self, _, github):
        """One commit deep. Its origin is private, and it keeps no credentials."""
        for arguments in (
            ("init", "--quiet"),
            ("fetch", "--quiet", "--depth=1", self.github.bare, github["sha"]),
            ("checkout", "--quiet", "--detach", github["sha"]),
            ("remote", "add", "origin", f"{self.github.url}/acme/widgets"),
        ):
            subprocess.run(
                ("git", *arguments), cwd=self.workspace, env=self.environment, check=True
            )
        self.after_checkout(self.workspace)

    def upload_artifact(self, given, github):
        shutil.copytree(given["path"], self.artifacts(github["run_id"]) / given["name"])

    def download_artifact(self, given, github):
        assert given["github-token"] or int(given["run-id"]) == github["run_id"]
        found = list(self.artifacts(given["run-id"]).glob(given["pattern"]))
        for artifact in found:
            # A lone artifact gets no folder of its own.
            folder = Path(given["path"], artifact.name if len(found) > 1 else "")
            shutil.copytree(artifact, folder, dirs_exist_ok=True)

    def cache_save(self, given, _):
        store = Path(tempfile.mkdtemp(dir=self.home))
        self.saved_keys.append(given["key"])
        self.caches.setdefault(given["key"], store)
        for path in map(Path, given["path"].splitlines()):
            if path.exists():
                shutil.copytree(path, store / path.name)

    def cache_restore(self, given, _):
        self.restored_from = given["restore-keys"]
        older = [key for key in self.caches if key.startswith(given["restore-keys"])]
        key = given["key"] if given["key"] in older else next(reversed(older), None)
        for path in map(Path, given["path"].splitlines()):
            if key and (self.caches[key] / path.name).exists():
                shutil.copytree(self.caches[key] / path.name, path, dirs_exist_ok=True)
        return {"cache-hit": str(key == given["key"]).lower(), "cache-matched-key": key or ""}
