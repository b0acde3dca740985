#!/bin/bash
# Usage: with-slurm.sh COMMAND...
#
# Runs a command beside a one-node Slurm cluster. The cluster has its own network, processes, key
# and files, so it cannot reach a real one, and it ends with the command. Needs root.
set -euo pipefail
PATH=$PATH:/usr/sbin

if ((EUID != 0)); then
    echo "with-slurm.sh: starting Slurm needs root" >&2
    exit 1
fi
if (($$ != 1)); then
    exec unshare --net --uts --pid --mount-proc --kill-child "$0" "$@"
fi

state=$(mktemp -d)
chmod 755 "$state"
trap 'status=$?; ((status == 0)) || tail -n 20 "$state"/*.log; rm -rf "$state"' EXIT

hostname localhost
ip link set lo up
# getaddrinfo() finds no address at all on a machine that has none but 127.0.0.1.
ip address add 127.0.0.2/8 dev lo

unset "${!SLURM_@}" "${!SBATCH_@}" "${!PMI_@}" "${!HYDRA_@}"
export SLURM_CONF=$state/slurm.conf
cat >"$SLURM_CONF" <<EOF
ClusterName=circler-test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
SlurmctldLogFile=$state/slurmctld.log
SlurmdLogFile=$state/slurmd.log
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=32 RealMemory=65536
PartitionName=all Nodes=ALL Default=YES State=UP
EOF

(umask 077 && head -c 128 /dev/urandom >"$state/munge.key")
munged --force --key-file="$state/munge.key" --socket="$state/munge.socket" \
    --pid-file="$state/munged.pid" --log-file="$state/munged.log" --seed-file="$state/munged.seed"
mkdir "$state/controller" "$state/node"
slurmctld
slurmd -N localhost

until [[ $(sinfo --noheader --format=%T 2>/dev/null) == idle ]]; do
    if ((SECONDS > 120)); then
        echo "with-slurm.sh: the node did not come up" >&2
        exit 1
    fi
    sleep 0.2
done

"$@"
