# It acts on kubectl's current context: use a test cluster that has the scheduler and a node like the one above.
# It exits 1 if a pod did not run or wait as expected, and 2 if a step could not be taken.
# It cannot see a container's devices or a crash of the scheduler, so at the end it says what to look for.
cd "$(dirname "$0")" || exit 2
status=0

unexpected() {
    printf 'UNEXPECTED: %s\n' "$1"
    status=1
}

# In the shell of `conformance up`, the command `lab` takes most of these steps.
by_hand() {
    [ -n "${CONFORMANCE_LAB-}" ] && lab "$1" && return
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
