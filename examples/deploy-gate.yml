# Copy this to .github/workflows/ in your own repository. It deploys only if
# every scenario in scenarios/ is equal. A scenario that is not gets an
# annotation at its line in the config, and the run's page shows a summary.
name: Deploy

on:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  reconcile:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: stable
      # Name a release in place of "latest", so that the gate changes only when you say.
      - run: go install github.com/sourcecompare/sourcecompare/cmd/sourcecompare@latest
      - name: Compare
        run: sourcecompare run 'scenarios/*.json' --result-dir results --html results/report.html
        env:
          # Configs read it as ${env:WAREHOUSE_PASSWORD}.
          WAREHOUSE_PASSWORD: ${{ secrets.WAREHOUSE_PASSWORD }}
      - name: Keep the report and every difference
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: reconciliation
          path: results/

  deploy:
    needs: reconcile
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - run: ./deploy.sh
