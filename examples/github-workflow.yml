# Copy to .github/workflows/stile.yml, and pin the action to a release or a commit.
name: Stile

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  stile:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # verify replays each run's history
          persist-credentials: false
      - uses: stile/stile@main
        with:
          require-done: ${{ github.event_name == 'pull_request' }}
