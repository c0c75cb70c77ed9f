"""The repository that a job fetches from, and a pull request to put in it."""

FAST, SLOW = 0.01, 0.0125


class Server:
    """Publishes what `repo` has committed, and makes the events."""

    def __init__(self, repo, github):
        self.repo, self.github = repo, github
        repo.git("init", "--bare", "--initial-branch=main", str(github.bare))

    def publish(self):
        self.repo.git("push", "--quiet", "--force", "--all", str(self.github.bare))

    def pull_request(self, **details):
        """Of the branch `topic`. Returns the event, and the merge that Actions checks out."""
        git = self.repo.git
        base, head = git("rev-parse", "main", "topic").split()
        merge = git("commit-tree", "topic^{tree}", "-p", base, "-p", head, "-m", "Merge")
        self.publish()
        git("push", "--quiet", "--force", str(self.github.bare), f"{merge}:refs/pull/7/merge")
        return {"pull_request": self.github.open_pull(7, head, base, **details)}, merge


def slow_topic(repo, **others):
    base = repo.scripted({"a": FAST, **others})
    repo.git("switch", "--quiet", "--create", "topic")
    return base, repo.scripted({"a": SLOW, **others})
