#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "lib/git/snapshot.hpp"
#include "test/sandbox/sandbox.hpp"

namespace rlbench::git {

namespace fs = std::filesystem;

TEST_CASE("a snapshot's id follows its content alone") {
  Sandbox box;
  const auto head = box.snapshot("HEAD").id();
  box.shell("git commit --allow-empty -m again && touch a.txt");
  CHECK(box.snapshot().id() == head);
  CHECK_FALSE(box.snapshot().dirty());
  box.shell("chmod +x a.txt");
  const auto edited = box.snapshot();
  CHECK(edited.dirty());
  CHECK(edited.id() != head);
  box.shell("save");
  CHECK(box.snapshot("HEAD").id() == edited.id());
}

TEST_CASE("the work tree has edits, deletions and untracked files, but not ignored ones") {
  Sandbox box;
  box.shell(
      "echo gone > gone && echo kept > kept.o && echo f > swap && save && "
      "echo '*.o' > .gitignore && echo staged > a.txt && git add a.txt && echo two > a.txt && "
      "rm gone swap && mkdir swap && echo in > swap/in && echo new > '-new file' && "
      "echo junk > junk.o && git init vendor && echo v > vendor/v && git worktree add linked");
  const auto snapshot = box.snapshot();
  box.shell("echo later > a.txt");
  CHECK(box.listing(snapshot) == "-new file=new\na.txt=two\nkept.o=kept\nswap/in=in\nvendor/v=v\n");
}

TEST_CASE("edits count even where git was told to overlook them, or could miss them") {
  Sandbox box;
  box.shell(
      GENERATE("git update-index --assume-unchanged a.txt && echo two > a.txt",
               "git update-index --skip-worktree a.txt && echo two > a.txt",
               "git update-index --split-index && echo two > a.txt",
               // The same size and time as the index recorded, and as the index itself.
               "git config core.trustctime false && touch -d @1000000000 a.txt && git add a.txt "
               "&& echo two > a.txt && touch -d @1000000000 a.txt .git/index"));
  CHECK(box.snapshot().read("a.txt") == "two\n");
}

TEST_CASE("a conflicted merge is taken as it is on disk") {
  Sandbox box;
  box.shell(
      "git checkout -b topic && echo t > a.txt && save && git checkout main && "
      "echo m > a.txt && save && ! git merge topic && echo mended > a.txt");
  CHECK(box.listing(box.snapshot()) == "a.txt=mended\n");
}

TEST_CASE("the cache and untracked outputs are left out of the work tree") {
  Sandbox box;
  box.cache = cache::Cache(box.root() / GENERATE("cache", "."), 0);
  box.shell("mkdir out && echo t > out/tracked && save && echo r > out/report && echo j > r.json");
  files::write_atomically(box.cache.new_run_directory() / "report.md", "text");
  const auto repository = box.repository();
  const std::vector outputs{box.root() / "out/", box.root() / "out/../r.json", box.root()};
  const Snapshot snapshot(repository, repository.work_tree(), box.cache, outputs);
  CHECK(box.listing(snapshot) == "a.txt=one\nout/tracked=t\n");
  CHECK_FALSE(snapshot.dirty());
}

TEST_CASE("export-ignore, sparse checkouts and partial clones lose no file") {
  Sandbox box;
  box.shell(
      "mkdir far && echo f > far/f && echo 'far export-ignore' > .gitattributes && save && "
      "git config uploadpack.allowFilter true && "
      "git clone --sparse --filter=blob:none \"file://$PWD\" ../sparse && "
      "git -C ../sparse sparse-checkout reapply --sparse-index");
  const std::string state = "find . -type f -exec cksum {} + | sort";
  const auto before = box.output(state, "../sparse");
  CHECK(box.listing(box.snapshot("HEAD", "../sparse")) == "a.txt=one\nfar/f=f\n");
  CHECK(box.listing(box.snapshot("", "../sparse")) == "a.txt=one\nfar/f=f\n");
  CHECK_FALSE(box.snapshot("", "../sparse").dirty());
  CHECK(box.output(state, "../sparse") == before);
}

TEST_CASE("a linked worktree has its own edits") {
  Sandbox box;
  box.shell("git worktree add ../linked && echo linked > ../linked/a.txt");
  CHECK(box.listing(box.snapshot("", "../linked")) == "a.txt=linked\n");
  CHECK(box.listing(box.snapshot("HEAD", "../linked")) == "a.txt=one\n");
}

TEST_CASE("reading follows links, and finds nothing but files inside the snapshot") {
  Sandbox box;
  box.shell("mkdir d && : > d/empty && ln -s ../a.txt d/link && ln -s ../gitconfig out && save");
  const auto snapshot = box.snapshot("HEAD");
  CHECK(snapshot.read("./d/link") == "one\n");
  CHECK(snapshot.read("d/empty") == std::string());
  for (const char* path : {"d", "absent", "out", "../gitconfig", "/a.txt", "", ".", ".."}) {
    CHECK_FALSE(snapshot.read(path).has_value());
  }
}

TEST_CASE("nothing in the repository changes, and no hook runs") {
  Sandbox box;
  box.shell(
      "git init ../lib && (cd ../lib && echo l > l && save) && git submodule add ../lib && "
      "save && echo two > a.txt && echo new > new && touch lib/l && echo n > lib/n && "
      "git config core.splitIndex true && mkdir -p .git/hooks && "
      "for hook in post-checkout post-index-change reference-transaction; do "
      "printf '#!/bin/sh\\ntouch \"%s/ran\"\\n' \"$PWD\" > .git/hooks/$hook; "
      "chmod +x .git/hooks/$hook; done");
  const std::string state = "find . | sort; find . -type f -exec cksum {} + | sort";
  const auto before = box.output(state);
  // As in a hook, whose variables would send git's writes to the real index.
  const ScopedVariable index("GIT_INDEX_FILE", (box.root() / ".git/index").string());
  CHECK(box.listing(box.snapshot("HEAD")) == "a.txt=one\nlib/l=l\n");
  CHECK(box.listing(box.snapshot()) == "a.txt=two\nlib/l=l\nlib/n=n\nnew=new\n");
  CHECK(box.output(state) == before);
  CHECK(fs::is_empty(box.cache.root() / cache::part::scratch));
}

}  // namespace rlbench::git
