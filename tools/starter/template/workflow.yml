name: Bots

on: [push, pull_request]

permissions:
  contents: read

jobs:
  scenarios:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      # Defilade is not on PyPI, so a package of that name there would be someone else's.
      - name: Install Defilade
        env:
          DEFILADE_SOURCE: ${{ vars.DEFILADE_SOURCE }}
        run: |
          case "$DEFILADE_SOURCE" in
            */*) python -m pip install -- "$DEFILADE_SOURCE" pytest ;;
            *) echo "::error::Set the repository variable DEFILADE_SOURCE to a git+https URL or a wheel's path."; exit 1 ;;
          esac
      - run: for level in levels/*.glb; do defilade check "$level" --settings settings.toml; done
      - run: pytest
      - name: Keep the recordings and pictures of failures
        if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: defilade-failures
          path: defilade-failures/
          if-no-files-found: ignore
