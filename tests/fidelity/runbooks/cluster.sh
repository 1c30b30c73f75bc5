# shellcheck shell=bash
# A scratch OpenSearch cluster on loopback, for check.sh.
# The caller sets `home`, the installation, and `scratch`, an empty folder.
: "${home:?}" "${scratch:?}"
declare -A process_of
node_script=$(dirname -- "$(realpath -- "${BASH_SOURCE[0]}")")/../node.sh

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

start_node() {
    "$node_script" "$home" "$scratch" "$1" &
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
    start_node data-1
    await 180 listens_or_has_died data-1 || true
    [[ -s $scratch/data-1/logs/http.ports ]] || {
        tail -n 20 "$scratch/data-1/output" >&2
        return 1
    }
    CLUSTER_URL=http://$(grep 127.0.0.1 "$scratch/data-1/logs/http.ports")
    export CLUSTER_URL no_proxy=127.0.0.1
    start_node data-2
    start_node data-3
    send GET '_cluster/health?wait_for_nodes=3&timeout=180s'
}
