#!/usr/bin/env bash
# Usage: install.sh PRODUCT VERSION FOLDER. Puts a server that can run into FOLDER, which must not exist.
set -euo pipefail
product=$1 version=$2 folder=$3
if [[ $product == opensearch ]]; then
    command -v micromamba >/dev/null || {
        echo "That needs micromamba on the PATH. Or name an installation with --home." >&2
        exit 1
    }
    exec micromamba create --yes --quiet --prefix "$folder" --channel conda-forge "opensearch=$version"
fi
command -v mvn >/dev/null || "$(dirname -- "$0")/../../../build.sh" setup maven
mkdir -p "$folder.part"
cd "$folder.part"
mvn --batch-mode --quiet dependency:copy -DoutputDirectory=. \
    -Dartifact="org.elasticsearch.distribution.integ-test-zip:elasticsearch:$version:zip" >&2
unzip -qo "elasticsearch-$version.zip"
mv "elasticsearch-$version" "$folder"
rm -r "$folder.part"
