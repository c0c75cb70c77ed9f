"""Finished trials on disk, a file for each, so that a calibration can resume."""

import json
from dataclasses import asdict
from pathlib import Path

from .methods import Outcome, Verdict
from .scenarios import Condition, Scenario


def write_whole(file: Path, text: str) -> None:
    draft = file.with_suffix(".tmp")
    draft.write_text(text)
    draft.replace(file)


class Journal:
    def __init__(self, path: Path) -> None:
        self._path = path

    def folder(self, scenario: Scenario, condition: Condition, index: int) -> Path:
        return self._path / f"{scenario.name}.{condition}.{index:02}"

    def has(self, scenario: Scenario, condition: Condition, index: int) -> bool:
        return (self.folder(scenario, condition, index) / "outcome.json").exists()

    def add(self, scenario: Scenario, condition: Condition, index: int, outcome: Outcome) -> None:
        folder = self.folder(scenario, condition, index)
        folder.mkdir(parents=True, exist_ok=True)
        write_whole(folder / "outcome.json", json.dumps(asdict(outcome)))

    def finished(self, scenario: Scenario, condition: Condition) -> list[Path]:
        return [
            self.folder(scenario, condition, index)
            for index in range(scenario.trials)
            if self.has(scenario, condition, index)
        ]

    def outcomes(self, scenario: Scenario, condition: Condition) -> list[Outcome]:
        folders = self.finished(scenario, condition)
        saved = [json.loads((folder / "outcome.json").read_text()) for folder in folders]
        return [
            Outcome([Verdict(**verdict) for verdict in outcome["verdicts"]], outcome["seconds"])
            for outcome in saved
        ]
