# Publishes the command-line tool for a tag such as v1.2.3, where the action looks for it. It uses
# no cache, so that nothing from another run can reach the archive.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions:
  contents: write

jobs:
  release:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: scripts/package "$RUNNER_TEMP/release"
      - name: Check that the archive runs, and is of this version
        run: |
          tar -xzf "$RUNNER_TEMP"/release/*.tar.gz -C "$RUNNER_TEMP" --strip-components=1
          version=$("$RUNNER_TEMP/bin/rlbench" --version)
          if [[ $version != "rlbench ${GITHUB_REF_NAME#v}" ]]; then
            echo "::error::The tag $GITHUB_REF_NAME holds $version. Set the version in CMakeLists.txt, and tag again."
            exit 1
          fi
      # A release that was drafted on GitHub's pages exists before its tag is pushed.
      - name: Publish
        run: |
          if gh release view "$GITHUB_REF_NAME" >/dev/null 2>&1; then
            gh release upload "$GITHUB_REF_NAME" "$RUNNER_TEMP"/release/* --clobber
          else
            gh release create "$GITHUB_REF_NAME" "$RUNNER_TEMP"/release/* --verify-tag --generate-notes
          fi
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
