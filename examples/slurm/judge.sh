# shellcheck shell=sh
# What the epilog and the health check share.

# drain REASON. A node that is already drained or down keeps its reason, which may be an administrator's.
drain() {
  case $(sinfo --noheader --nodes="$SLURMD_NODENAME" --format=%T) in
    *drain* | *down* | *fail*) ;;
    *) scontrol update NodeName="$SLURMD_NODENAME" State=DRAIN Reason="$1" ;;
  esac
}

# judge NAME [OPTION]... runs a check, keeps its report as NAME.txt unless it is OK, and drains the node if it must.
judge() {
  name=$1
  shift
  # shellcheck disable=SC2086 # CHECK_OPTIONS holds several words.
  report=$(rdmamon check $CHECK_OPTIONS "$@" 2>&1)
  status=$?
  [ "$status" = 0 ] && return

  mkdir -p "$REPORTS"
  printf '%s\n' "$report" >"$REPORTS/$name.txt"
  # A verdict's first line stands alone. Anything else is a failure of the check itself, which drains nothing.
  verdict=$(printf '%s\n' "$report" | grep -m 1 '^RDMA ') || return 0
  case " $DRAIN_ON " in
    *" $status "*) drain "$verdict See $REPORTS/$name.txt" ;;
  esac
}
