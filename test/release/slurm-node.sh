#!/bin/sh
# slurm-node.sh FOLDER: runs a cluster of one node until standard input ends. Start it in namespaces of its own.
set -e
hostname node1
mount -t tmpfs tmpfs /run
# Slurm looks up its addresses with AI_ADDRCONFIG, which finds none on a host that has only loopback.
ip link set lo up
ip link add eth0 up type veth peer name eth1
ip address add 192.0.2.1/24 dev eth0

slurmctld -D >"$1/slurmctld.log" 2>&1 &
slurmd -D >"$1/slurmd.log" 2>&1 &
echo started
cat >/dev/null
