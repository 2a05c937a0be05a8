name: Tests
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: python scripts/test.py
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      # The hosts from npm are run in a network namespace, which Ubuntu allows only if told to.
      - if: runner.os == 'Linux' && matrix.python == '3.13'
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - if: matrix.python == '3.13'
        run: python scripts/test.py --all
