name: Release

# HACS fails on a release that has no zip yet, so a tag is tested first and then
# published together with its zip.
on:
  push:
    tags: ["v[0-9]*", "[0-9]*"]

permissions:
  contents: read

jobs:
  install:
    name: Install it as users do
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: scripts/check-wheels
      - run: scripts/test --ha all --install

  zip:
    name: Publish the release with the zip that HACS installs
    needs: install
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Build and publish
        env:
          GH_TOKEN: ${{ github.token }}
          TAG: ${{ github.ref_name }}
        run: |
          zip=$(scripts/release "$RUNNER_TEMP" "$TAG")
          if gh release view "$TAG" >/dev/null 2>&1; then
            gh release upload "$TAG" "$zip" --clobber
            gh release edit "$TAG" --draft=false
          else
            # This stays a draft until the zip is uploaded.
            gh release create "$TAG" "$zip" --verify-tag --generate-notes
          fi
