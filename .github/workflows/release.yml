# Publishes the archive and the wheel of a tag such as v1.2.3 as a GitHub release, where the action
# looks for the tool. It uses no cache, so that nothing from another run can reach them.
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
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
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
      # An immutable release takes no files once it is published, so they go to a draft.
      - name: Publish
        run: |
          gh release view "$GITHUB_REF_NAME" >/dev/null 2>&1 ||
            gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes
          if ! gh release upload "$GITHUB_REF_NAME" "$RUNNER_TEMP"/release/* --clobber; then
            echo "::error::The upload was refused. If the release is published and immutable, push a new tag, and let this workflow publish it."
            exit 1
          fi
          gh release edit "$GITHUB_REF_NAME" --draft=false
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
