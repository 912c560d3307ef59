name: Next Home Assistant

on:
  schedule:
    - cron: "17 5 * * 5" # Betas come out on Wednesdays.
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    name: Types and tests on the newest release or beta
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: sudo apt-get update -qq && sudo apt-get install -qq busybox file xxd
      - name: Put it in the place of the newest supported version
        run: |
          release=$(python3 -m pip index versions homeassistant --pre --ignore-requires-python |
            sed -n 's/^homeassistant (\(.*\))$/\1/p')
          test -n "$release"
          sed -i "/^versions = /s/\"[^\"]*\"]/\"$release\"]/" pyproject.toml
          echo "VERSION=${release%.*}" >>"$GITHUB_ENV"
      - run: scripts/test --ha "$VERSION" -q
