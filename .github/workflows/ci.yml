name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  CARGO_TERM_COLOR: always

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        rust: [stable]
        include:
          - os: ubuntu-latest
            rust: "1.100"
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    env:
      RUSTUP_TOOLCHAIN: ${{ matrix.rust }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo test --locked
      - run: cargo test --locked -p roomtone-c
      - name: Install libroomtone, and run a C program against it
        run: |
          cmake -S backends/c -B build/library -DROOMTONE_PROFILE=dev
          cmake --build build/library --config Release
          cmake --install build/library --config Release --prefix "$PWD/build/prefix"
          cmake -S backends/c/examples -B build/examples -DCMAKE_PREFIX_PATH="$PWD/build/prefix"
          cmake --build build/examples --config Release
          export PATH="$PWD/build/prefix/bin:$PWD/build/examples:$PWD/build/examples/Release:$PATH"
          room
          room-static

  lint:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - run: cargo fmt --all --check
      - run: cargo clippy --locked --all-targets -- -D warnings
      - run: cargo clippy --locked --all-targets -p roomtone-c -- -D warnings

  sanitizers:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - run: .ci/c

  other-cpus:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 26
      - run: |
          sudo apt-get update
          sudo apt-get install -y gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
      - run: .ci/cross no-avx2 neon wasm
