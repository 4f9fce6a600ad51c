name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Try the Landlock sandbox, which a stock Ubuntu gets
        run: python packaging/dev.py test --quick tests/core/sandbox/test_mirror.py
      - name: Install the system's packages and a bubblewrap with overlays
        run: |
          sudo apt-get update
          sudo apt-get install --yes --no-install-recommends bubblewrap fontconfig fonts-inter fonts-jetbrains-mono \
            fonts-noto-cjk libegl1 libgl1 libxcb-cursor0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-randr0 \
            libxcb-render-util0 libxcb-shape0 libxkbcommon-x11-0 libreoffice-calc libreoffice-impress \
            libreoffice-writer xdotool xvfb
          "$CONDA/bin/conda" create --yes --prefix "$RUNNER_TEMP/bubblewrap" --override-channels --channel conda-forge bubblewrap
          sudo ln -s "$RUNNER_TEMP/bubblewrap/bin/bwrap" /usr/local/bin/bwrap
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: python packaging/dev.py test

  portable:
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: python packaging/dev.py run doctor
      - run: python packaging/dev.py test "@tests/portable.txt"
