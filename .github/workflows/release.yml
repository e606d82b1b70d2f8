# A tag such as 0.2.0 drafts a release. Run by hand, it only builds and tests.
name: Release

on:
  push:
    tags: ['[0-9]+.[0-9]+.[0-9]+']
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    name: ${{ matrix.image }} on ${{ matrix.cpu }}
    runs-on: ${{ matrix.cpu == 'arm64' && 'ubuntu-24.04-arm' || 'ubuntu-24.04' }}
    timeout-minutes: 120
    # ARM and musl are not verified. One that fails is left out of the release, and does not hold it up.
    continue-on-error: ${{ matrix.cpu == 'arm64' || endsWith(matrix.image, 'alpine') }}
    strategy:
      fail-fast: false
      matrix:
        cpu: [x86_64, arm64]
        image:
          # For the Debian packages, of PHP 8.2 and 8.4.
          - debian:12
          - debian:13
          # For the archives. Debian 12 has the oldest glibc that these images come with.
          - php:8.2-fpm-bookworm
          - php:8.3-fpm-bookworm
          - php:8.4-fpm-bookworm
          - php:8.5-fpm-bookworm
          # Thread-safe, for FrankenPHP and Apache's threaded MPMs.
          - php:8.2-zts-bookworm
          - php:8.3-zts-bookworm
          - php:8.4-zts-bookworm
          - php:8.5-zts-bookworm
          # For musl.
          - php:8.2-fpm-alpine
          - php:8.3-fpm-alpine
          - php:8.4-fpm-alpine
          - php:8.5-fpm-alpine
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: grep -qxF "version = \"$GITHUB_REF_NAME\"" Cargo.toml
      # Not the job's own `container`, as actions cannot run in Alpine on ARM.
      - name: Build and test
        env:
          IMAGE: ${{ matrix.image }}
        run: docker run --rm --init --shm-size=4g --cap-add=SYS_PTRACE -v "$PWD:/preheat" -w /preheat "$IMAGE" .github/build
      - uses: actions/upload-artifact@v4
        with:
          name: packages-${{ strategy.job-index }}
          path: target/tested/
          if-no-files-found: error

  release:
    needs: build
    if: github.ref_type == 'tag'
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: packages
          merge-multiple: true
      - name: Draft the release
        working-directory: packages
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- * >../SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./* ../SHA256SUMS
