# shellcheck shell=bash
# Sourced by scripts/test and scripts/lint, which list their PARTS and define a function part_NAME for each.

# Runs the named parts, or all. Each has a shell of its own, so neither its PATH nor its failure reaches the next.
run_parts() {
  local part status failed=()
  (($#)) || set -- "${PARTS[@]}"
  for part in "$@"; do
    if ! declare -F "part_$part" >/dev/null; then
      echo "There is no part named $part. Choose from: ${PARTS[*]}" >&2
      exit 2
    fi
  done

  for part in "$@"; do
    printf '\n== %s\n' "$part"
    SECONDS=0
    # In a condition, the subshell would ignore set -e.
    set +e
    (
      set -e
      "part_$part"
    )
    status=$?
    set -e
    ((status == 0)) || failed+=("$part")
    echo "== $part took $SECONDS s"
  done

  if ((${#failed[@]})); then
    printf '\nFailed: %s\n' "${failed[*]}" >&2
    exit 1
  fi
  printf '\nPassed: %s\n' "$*"
}
