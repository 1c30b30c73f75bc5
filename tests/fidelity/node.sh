#!/usr/bin/env bash
# Becomes one node of a scratch OpenSearch or Elasticsearch cluster on loopback, and ends with the process that started
# it. The kernel chooses its ports, which it writes to SCRATCH/NAME/logs/*.ports, so it meets no other cluster.
# Only data-1 can be the master, so it must listen before the others start, and they may stop.
#
# Usage: node.sh HOME SCRATCH NAME. With FULL_JIT=1, Java optimises as in production, and starts more slowly.
set -euo pipefail
home=$1 scratch=$2 name=$3
folder=$scratch/$name

# conda-forge's layout. Its own Java may be too new for OpenSearch 2, which needs a security manager.
[[ ! -d $home/libexec/opensearch ]] || home=$home/libexec/opensearch
java_home=$home/jdk
[[ -d $java_home ]] || java_home=$(dirname "$(dirname "$(realpath "$(command -v java)")")")
if [[ -f $home/bin/opensearch ]]; then
    product=opensearch
    settings=()
    first_master=cluster.initial_cluster_manager_nodes
    export OPENSEARCH_PATH_CONF=$folder/config OPENSEARCH_TMPDIR=$folder/tmp
    export OPENSEARCH_JAVA_HOME=${OPENSEARCH_JAVA_HOME:-$java_home}
else
    product=elasticsearch
    settings=('xpack.security.enabled: false')
    first_master=cluster.initial_master_nodes
    export ES_PATH_CONF=$folder/config ES_TMPDIR=$folder/tmp ES_JAVA_HOME=${ES_JAVA_HOME:-$java_home}
    export CLI_JAVA_OPTS=-XX:TieredStopAtLevel=1
fi

if [[ $name == data-1 ]]; then
    # A copy that any user can read, with the empty folders that conda-forge's package lacks.
    mkdir -p "$scratch"/home/{plugins,logs}
    cp -rL "$home"/{bin,lib,modules} "$scratch/home"
    chmod -R a+rX "$scratch/home"
    chmod a+x "$scratch" "$scratch"/home/bin/*
    settings+=('discovery.seed_hosts: []' "$first_master: [data-1]")
else
    settings+=('node.roles: [data]' "discovery.seed_hosts: ['$(grep 127.0.0.1 "$scratch/data-1/logs/transport.ports")']")
fi

mkdir -p "$folder"/{config,data,logs,tmp}
rm -f "$folder"/logs/*.ports
# The serial collector lets a small heap fill with garbage, which would trip the breaker.
settings+=('indices.breaker.total.use_real_memory: false')
cp "$home/config/log4j2.properties" "$folder/config"
printf '%s\n' -Xms256m -Xmx256m -XX:+UseSerialGC "-Djava.io.tmpdir=$folder/tmp" 18-:-Djava.security.manager=allow \
    >"$folder/config/jvm.options"
[[ ${FULL_JIT-} ]] || echo -XX:TieredStopAtLevel=1 >>"$folder/config/jvm.options"
printf '%s\n' "cluster.name: ${scratch##*/}" "node.name: $name" "path.data: $folder/data" "path.logs: $folder/logs" \
    'network.host: 127.0.0.1' 'http.port: 0' 'transport.port: 0' 'node.portsfile: true' "${settings[@]}" \
    >"$folder/config/$product.yml"

# Neither product runs as root.
as_user=()
if ((EUID == 0)); then
    chown -R nobody "$folder"
    as_user=(--reuid=nobody --regid="$(id -g nobody)" --clear-groups)
fi
cd "$folder"
exec setpriv "${as_user[@]}" --pdeathsig KILL "$scratch/home/bin/$product" >output 2>&1 </dev/null
