# shellcheck shell=bash
# A scratch OpenSearch cluster on loopback, for check.sh. The kernel chooses its ports, so it meets no other cluster.
# The caller sets `home`, the installation, and `scratch`, an empty folder.
: "${home:?}" "${scratch:?}"
declare -A process_of

call() {
    curl -sS --fail-with-body -X "$1" -H 'Content-Type: application/json' "$CLUSTER_URL/$2" ${3:+-d "$3"}
}

send() {
    call "$@" >/dev/null
}

# await SECONDS COMMAND...
await() {
    local deadline=$((SECONDS + $1))
    until "${@:2}"; do
        ((SECONDS < deadline)) || return 1
        sleep 0.5
    done
}

port_of() {
    sed -n 's/^127.0.0.1://p' "$scratch/$1/logs/$2.ports"
}

# NAME SETTING...
configure_node() {
    local folder=$scratch/$1
    mkdir -p "$folder"/{config,data,logs,tmp}
    cp "$opensearch/config/log4j2.properties" "$folder/config"
    printf '%s\n' -Xms256m -Xmx256m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 "-Djava.io.tmpdir=$folder/tmp" \
        18-:-Djava.security.manager=allow >"$folder/config/jvm.options"
    printf '%s\n' "cluster.name: ${scratch##*/}" "node.name: $1" "path.data: $folder/data" "path.logs: $folder/logs" \
        'network.host: 127.0.0.1' 'http.port: 0' 'transport.port: 0' 'node.portsfile: true' "${@:2}" \
        >"$folder/config/opensearch.yml"
}

# OpenSearch refuses to run as root.
start_node() {
    local folder=$scratch/$1 as_user=()
    if ((EUID == 0)); then
        chown -R nobody "$folder"
        as_user=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)
    fi
    OPENSEARCH_PATH_CONF=$folder/config OPENSEARCH_TMPDIR=$folder/tmp \
        "${as_user[@]}" "$scratch/home/bin/opensearch" >"$folder/output" 2>&1 </dev/null &
    process_of[$1]=$!
}

stop_node() {
    kill "${process_of[$1]}" 2>/dev/null || true
    wait "${process_of[$1]}" || true
    unset "process_of[$1]"
}

stop_cluster() {
    local node
    for node in "${!process_of[@]}"; do
        stop_node "$node"
    done
}

listens_or_has_died() {
    [[ -s $scratch/$1/logs/http.ports ]] || ! kill -0 "${process_of[$1]}" 2>/dev/null
}

# Sets CLUSTER_URL. Only data-1 can be the cluster manager, so the others may stop.
start_cluster() {
    opensearch=$home
    # conda-forge's layout. Its own Java may be too new for OpenSearch 2, which needs a security manager.
    if [[ -d $home/libexec/opensearch ]]; then
        opensearch=$home/libexec/opensearch
        : "${OPENSEARCH_JAVA_HOME:=$(dirname "$(dirname "$(realpath "$(command -v java)")")")}"
        export OPENSEARCH_JAVA_HOME
    fi
    # A copy, with the empty folder for plug-ins that conda-forge's package lacks.
    mkdir -p "$scratch/home/plugins"
    cp -rL "$opensearch"/{bin,lib,modules} "$scratch/home"
    [[ -d $opensearch/jdk ]] && ln -s "$opensearch/jdk" "$scratch/home"
    chmod -R a+rX "$scratch/home"
    chmod a+x "$scratch"
    configure_node data-1 'discovery.seed_hosts: []' 'cluster.initial_cluster_manager_nodes: [data-1]'
    start_node data-1
    await 180 listens_or_has_died data-1 || true
    [[ -s $scratch/data-1/logs/http.ports ]] || {
        tail -n 20 "$scratch/data-1/output" >&2
        return 1
    }
    CLUSTER_URL=http://127.0.0.1:$(port_of data-1 http)
    export CLUSTER_URL no_proxy=127.0.0.1
    local node
    for node in data-2 data-3; do
        configure_node $node 'node.roles: [data]' "discovery.seed_hosts: ['127.0.0.1:$(port_of data-1 transport)']"
        start_node $node
    done
    send GET '_cluster/health?wait_for_nodes=3&timeout=180s'
}
