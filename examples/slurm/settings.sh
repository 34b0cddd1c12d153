# shellcheck shell=sh disable=SC2034
# The settings of the three scripts beside this file.

# Slurm starts its scripts without a PATH.
export PATH=/usr/local/bin:/usr/bin:/bin

# Options for every check, such as "--expect-ports 8 --expect-rate 400" or "--thresholds /etc/rdmamon.conf".
CHECK_OPTIONS=""

# The exit codes of `rdmamon check` that drain the node: 1 is a warning, 2 critical, and 3 unknown.
DRAIN_ON="2"

# Each running job's baseline, and the reports that were not OK.
BASELINES=/run/rdmamon
REPORTS=/var/log/rdmamon
