name: Release

on:
  release:
    types: [published]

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
    name: Attach the zip that HACS installs
    needs: install
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Build and upload
        env:
          GH_TOKEN: ${{ github.token }}
          TAG: ${{ github.event.release.tag_name }}
        run: |
          zip=$(scripts/release "$RUNNER_TEMP" "$TAG")
          gh release upload "$TAG" "$zip" --clobber
