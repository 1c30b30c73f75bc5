#!/usr/bin/env bash
# check.sh BUILD: tries that build's .deb, unpacked, and its `cmake --install`, moved. Nothing stays installed.
set -euo pipefail
trap 'echo "check.sh: line $LINENO failed: $BASH_COMMAND" >&2' ERR
build=$(realpath -- "$1")
checkout=$(realpath -- "$(dirname -- "${BASH_SOURCE[0]}")/../../..")
version=$("$build/shardsim" --version)
deb=$build/${version/ /_}_$(dpkg --print-architecture).deb
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
chmod 755 "$scratch"
cd "$scratch"
install -m 755 "$checkout/tests/tools/package/use.sh" .
tar -czf dumps.tar.gz -C "$checkout/tests/cases/dumps" relocating
chmod 644 dumps.tar.gz

# Root can become nobody, and, where it may mount, put the checkout and the build out of sight.
as_user=()
if ((EUID == 0)); then
    as_user=(setpriv --reuid nobody --regid nogroup --clear-groups)
    if unshare --mount true; then
        # shellcheck disable=SC2016
        as_user=(unshare --mount sh -ec 'mount -t tmpfs none "$1"; mount -t tmpfs none "$2"; shift 2; exec "$@"' hide
            "$build" "$checkout" "${as_user[@]}")
    else
        echo "The checkout stays in sight, as it cannot be hidden here." >&2
    fi
fi

use() {
    local home
    home=$(mktemp -d -p "$scratch")
    chmod 777 "$home"
    env -C "$home" HOME="$home" "${as_user[@]}" "$scratch/use.sh" "$scratch/$1" "$scratch/dumps.tar.gz" >use.log
    echo "A new user's commands work from $1."
}

lintian --allow-root --fail-on error,warning "$deb"
depends=$(dpkg-deb --field "$deb" Depends)
[[ $depends == *libglib* && $depends == *gnuplot* && ! $depends =~ mpi|curl|archive|toml ]]
dpkg-deb --extract "$deb" unpacked
[[ $depends == *libhdf5* || -s unpacked/usr/share/doc/shardsim/copyright.hdf5 ]]
dpkg-deb --info "$deb" shlibs | grep -q '^libshardsim 0 shardsim '
[[ $(find unpacked -name libshardsim.so -printf %l) == libshardsim.so.0 ]]
use unpacked/usr

DESTDIR=$scratch/staged cmake --install "$build" --prefix /opt/shardsim >/dev/null
mv staged/opt/shardsim 'moved here'
use 'moved here'
