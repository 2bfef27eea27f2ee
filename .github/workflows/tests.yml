name: tests
on: [push, pull_request]
permissions:
  contents: read
jobs:
  # With pip alone, as on a laptop. Much of what is left out needs fork, signals or a shell.
  pip-alone:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - if: runner.os == 'macOS'
        run: brew install libomp
      - run: pip install -c constraints.txt -e ".[dev]"
      - run: >-
          pytest -n 2 --dist loadgroup -m "not needs_sandbox" tests/features tests/stored tests/pipelines/overview
          tests/pipelines/diagnosis tests/pipelines/labelling/test_verdicts.py
          tests/pipelines/labelling/test_teachers_tests.py
