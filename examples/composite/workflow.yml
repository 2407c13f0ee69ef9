# A GitHub Actions workflow to copy to .github/workflows/. It runs the session in noxfile.py.
name: blendcheck
on: [push, pull_request]
permissions:
  contents: read
jobs:
  conformance:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, windows-latest, macos-latest]
        blender: ["4.5", "5.2"]
    runs-on: ${{ matrix.system }}
    defaults:
      run:
        shell: bash
    env:
      BLENDCHECK: ${{ vars.BLENDCHECK }} # a git URL of blendcheck, as git+https://...
      BLENDER: ${{ matrix.blender }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.15"
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y libx11-6 libxext6 libxfixes3 libxi6 libxrender1 libxxf86vm1 libxkbcommon0 libsm6 libice6 libgl1 libegl1
      - run: pip install nox && nox -s conformance
      - if: always()
        run: cat reports/check.md >> "$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: blendcheck-${{ matrix.system }}-${{ matrix.blender }}
          path: reports
