name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11" # the only one that bpy 4.5 runs on
      - uses: actions/cache@v4
        with:
          path: ~/.cache/defilade-ci
          key: tools-${{ runner.os }}-${{ hashFiles('.ci/tools') }}
      - run: .ci/run

  wheels:
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2022]
        python: ["3.11", "3.12", "3.13", "3.14"]
    env:
      MACOSX_DEPLOYMENT_TARGET: "15.0" # the runner's own, which vcpkg builds Recast for
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}

      - name: Build with Recast from apt
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y librecast-dev
          python -m pip install auditwheel patchelf
          python -m pip wheel --no-deps --wheel-dir build/raw .
          auditwheel repair --plat manylinux_2_39_x86_64 --wheel-dir dist build/raw/*.whl
          sudo apt-get remove -y 'librecast*'

      - name: Build with Recast from vcpkg, as Homebrew has no formula
        if: runner.os == 'macOS'
        env:
          ARCHFLAGS: -arch arm64 # Python is universal here, and Recast's libraries are not
        run: |
          export VCPKG_ROOT=$RUNNER_TEMP/vcpkg
          git clone --depth 1 "$GITHUB_SERVER_URL/microsoft/vcpkg" "$VCPKG_ROOT"
          "$VCPKG_ROOT/bootstrap-vcpkg.sh" -disableMetrics
          "$VCPKG_ROOT/vcpkg" install recastnavigation:arm64-osx
          python -m pip install delocate
          python -m pip wheel --no-deps --wheel-dir build/raw .
          delocate-wheel --wheel-dir dist build/raw/*.whl

      - name: Build with Recast from vcpkg
        if: runner.os == 'Windows'
        run: |
          export VCPKG_ROOT=$VCPKG_INSTALLATION_ROOT
          vcpkg install recastnavigation:x64-windows-static-md
          python -m pip wheel --no-deps --wheel-dir dist .

      - name: Play a match from the wheel, in an empty folder
        run: |
          python -m pip install dist/*.whl
          cd "$(mktemp -d)"
          defilade run courtyard --seconds 20

      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.os }}-${{ matrix.python }}
          path: dist/*.whl
          if-no-files-found: error
