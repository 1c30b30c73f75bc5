#!/usr/bin/env bash
# Builds shardsim into build/, from any folder.
set -euo pipefail

# Debian's and Ubuntu's names.
packages=(gcc g++ libc6-dev make cmake pkg-config
    libglib2.0-dev libgsl-dev libyaml-dev libjansson-dev libhdf5-dev libcriterion-dev
    libarchive-dev libcurl4-openssl-dev libtomlplusplus-dev ca-certificates gnuplot-nox librsvg2-bin)
# A test fails without what it needs, so each need is listed here.
test_packages=(
    chromium                        # the report's page
    libmpich-dev mpich              # sweeps under mpirun
    locales-all                     # decimal commas
    openssl                         # import over TLS
    python3-cffi python3-pytest     # the Python module
    python3-h5py python3-pandas     # the examples of docs/python.md
    python3-jsonschema python3-yaml # the scenarios' schema
)

usage() {
    cat <<'END'
usage: ./build.sh [COMMAND]

  build               build build/shardsim (the default)
  demo                install what is missing, build, and run a scenario
  test [ARGUMENT]...  install what is missing, build, and run the tests; arguments go to ctest
  bench [ROW]...      install what is missing, build, and time each row beside its baseline; see bench --help
  fidelity [NAME]...  install what is missing, build, and compare predictions with real clusters; see fidelity --help
  fuzz [TARGET] [SECONDS]
                      install what is missing, build with clang, and fuzz one parser or "all", for 600 s each
  package             install what is missing, build, and make build/shardsim_VERSION_ARCH.deb
  setup [--tests] [PACKAGE]...
                      only install what is missing: for the build, for the tests too, and any further packages

Everything but "build" may call apt-get, through sudo unless you are root.
END
}

# A package that another provides counts: gnuplot-qt and gnuplot-x11 stand in for gnuplot-nox.
missing_packages() {
    local present package
    present=$(dpkg-query -W -f '${db:Status-Status} ${Package} ${Provides}\n' | grep '^installed ' | tr ' ,' '\n')
    for package in "$@"; do
        grep -qxF -- "$package" <<<"$present" || printf '%s ' "$package"
    done
}

set_up() {
    if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian or Ubuntu. Install your system's equivalents of: ${packages[*]} $*" >&2
        return
    fi
    local missing apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
    read -ra missing <<<"$(missing_packages "${packages[@]}" "$@")"
    ((${#missing[@]} > 0)) || return 0
    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "Packages are missing and there is no sudo. As root, run: apt-get install ${missing[*]}" >&2
            exit 1
        fi
        apt=(sudo "${apt[@]}")
    fi
    echo "Installing with apt-get: ${missing[*]}" >&2
    # One unreachable source fails the update, though the others may have all that is needed.
    "${apt[@]}" update || true
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}"
}

# Arguments go to "cmake --build".
build() {
    if ! command -v cmake >/dev/null || ! cmake -S . -B build; then
        echo "Could not configure the build. It needs: ${packages[*]}" >&2
        echo "On Debian or Ubuntu, ./build.sh setup installs them." >&2
        exit 1
    fi
    cmake --build build --parallel "$jobs" "$@"
}

cd -- "$(dirname -- "${BASH_SOURCE[0]}")"
jobs=$(getconf _NPROCESSORS_ONLN)

case "${1:-build}" in
build)
    build --target installable
    ;;
demo)
    set_up
    build --target installable
    build/shardsim run scenarios/rack-loss.yaml -o results/rack-loss
    ;;
test)
    set_up "${test_packages[@]}"
    build
    cd build
    ctest --output-on-failure --no-tests=error --parallel "$jobs" "${@:2}"
    ;;
bench)
    set_up
    build --target bench
    program=$PWD/build/tests/tools/bench/bench
    cd -- "$OLDPWD" # paths in the arguments are the caller's
    "$program" "${@:2}"
    ;;
fidelity)
    set_up default-jre-headless iproute2 unzip
    build --target fidelity
    program=$PWD/build/tests/tools/fidelity/fidelity
    cd -- "$OLDPWD"
    exec "$program" "${@:2}"
    ;;
fuzz)
    set_up clang libclang-rt-dev llvm
    cmake -S . -B build-fuzz -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++ -DSHARDSIM_FUZZ=ON \
        -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG='-O1 -g1'
    cmake --build build-fuzz --parallel "$jobs" --target fuzzers
    targets=("${2:-all}")
    [[ ${targets[0]} != all ]] || targets=(tests/tools/fuzz/seeds/*)
    for target in "${targets[@]##*/}"; do
        tests/tools/fuzz/run.sh build-fuzz "$target" "${3:-600}"
    done
    ;;
package)
    set_up dpkg-dev
    build --target installable
    cd build
    cpack
    ;;
setup)
    if [[ ${2-} == --tests ]]; then
        set_up "${test_packages[@]}" "${@:3}"
    else
        set_up "${@:2}"
    fi
    ;;
help | -h | --help)
    usage
    ;;
*)
    echo "build.sh: unknown command \"$1\"" >&2
    usage >&2
    exit 2
    ;;
esac
