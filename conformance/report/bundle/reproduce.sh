# It shows kubectl's current context, and asks before it changes anything there.
# Use a test cluster that has the scheduler and a node like the one above.
# It exits 1 if a pod did not run or wait as expected, and 2 if a step could not be taken.
# It cannot see a container's devices or a crash of the scheduler, so at the end it says what to look for.
cd "$(dirname "$0")" || exit 2
status=0

# It keeps to this context, even if the current one is switched while it runs.
context=$(kubectl config current-context 2>/dev/null)
kubectl() {
    command kubectl --context="$context" "$@"
}

# `conformance up` gives its shell the UID of its cluster's kube-system namespace, which no other cluster has.
in_lab() {
    [ -n "${CONFORMANCE_LAB_CLUSTER-}" ] && [ "$CONFORMANCE_LAB_CLUSTER" = "$(
        kubectl get namespace/kube-system --request-timeout=10s '--output=jsonpath={.metadata.uid}' 2>/dev/null
    )" ]
}

if ! in_lab; then
    server=$(kubectl config view --minify '--output=jsonpath={.clusters[0].cluster.server}') || exit 2
    printf 'This script creates and deletes objects, and may cordon or taint nodes, in this cluster:\n' >&2
    printf '  context: %s\n  server:  %s\nType yes to go on: ' "$context" "$server" >&2
    read -r answer
    if [ "$answer" != yes ]; then
        printf '\nNothing was changed.\n' >&2
        exit 2
    fi
fi

unexpected() {
    printf 'UNEXPECTED: %s\n' "$1"
    status=1
}

# In the shell of `conformance up`, the command `lab` takes most of these steps.
by_hand() {
    in_lab && lab "$1" && return
    printf 'BY HAND: %s\nPress Enter when that is done.\n' "$1"
    read -r _ || exit 2
}

# kube-scheduler tries a refused pod again only on a cluster event. A passing StorageClass is a neutral one.
requeuing() {
    "$@" &
    waiting=$!
    while kill -0 "$waiting" 2>/dev/null; do
        kubectl apply -f manifests/requeue.yaml >/dev/null && kubectl delete -f manifests/requeue.yaml >/dev/null
        sleep 1
    done
    wait "$waiting"
}
