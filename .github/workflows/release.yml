name: Release

on:
  release:
    types: [published]

permissions:
  contents: read

jobs:
  zip:
    name: Attach the zip that HACS installs
    runs-on: ubuntu-latest
    permissions:
      contents: write
    env:
      DOMAIN: extended_openai_conversation
      TAG: ${{ github.event.release.tag_name }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Check that the tag is the manifest's version
        run: |
          version=$(jq -r .version "custom_components/$DOMAIN/manifest.json")
          if [ "${TAG#v}" != "$version" ]; then
            echo "::error::The tag is $TAG, but manifest.json says $version."
            exit 1
          fi
      - name: Build
        run: git archive --add-file LICENSE -o "$DOMAIN.zip" "HEAD:custom_components/$DOMAIN"
      - name: Upload
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release upload "$TAG" "$DOMAIN.zip" --clobber
