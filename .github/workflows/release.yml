name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  release:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache: false # a release is built from its sources alone
      - run: script/test
      - run: script/release "$GITHUB_REF_NAME"
        env:
          RELEASE_REPOSITORY: ${{ github.repository }}
          RELEASE_TRIMPATH: "true"
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release create "$GITHUB_REF_NAME" "dist/$GITHUB_REF_NAME"/* --verify-tag --generate-notes \
            --prerelease="$([[ $GITHUB_REF_NAME == *-* ]] && echo true || echo false)"
