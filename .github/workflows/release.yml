# A tag such as v0.1.0 builds and tries each system's program, then drafts a release. Run by hand, it only builds.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # The Linux program needs the C library that it was built with or a newer one, so its builder is old.
        os: [ubuntu-22.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install Qt's libraries, which the bundle takes along, and the smoke test's tools
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y --no-install-recommends \
            libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon-x11-0 libx11-xcb1 libxcb-cursor0 \
            libxcb-icccm4 libxcb-keysyms1 libxcb-randr0 libxcb-shape0 libxcb-xkb1 fonts-dejavu-core \
            desktop-file-utils tesseract-ocr xdotool xvfb
      - run: python -m pip install ".[package]"
      - name: Check that the tag is the program's version
        if: github.ref_type == 'tag'
        shell: bash
        run: python -c "import sys, tarinoi_debugger as t; assert sys.argv[1] == 'v' + t.__version__" "$GITHUB_REF_NAME"
      - run: python packaging/build.py
      - run: python packaging/smoke.py
      - uses: actions/upload-artifact@v4
        with:
          name: program-${{ runner.os }}
          path: |
            dist/*.tar.gz
            dist/*.zip
          if-no-files-found: error
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: pictures-${{ runner.os }}
          path: build/smoke

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: program-*
          merge-multiple: true
      - run: |
          sha256sum tarinoi-debugger-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes tarinoi-debugger-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
