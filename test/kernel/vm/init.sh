#!/harness/bin/busybox sh
# The guest's first process: mounts the host's folders, runs /harness/job and powers off.
# Busybox's shell runs its own applets whatever PATH says, which is quick under emulation.
set -e
export PATH=/harness/bin:/usr/sbin:/usr/bin HOME=/root LANG=C.UTF-8
export DENO_DIR=/run/deno DENO_NO_UPDATE_CHECK=1

# Busybox finds its applets through /proc.
busybox mkdir /proc
busybox mount -t proc proc /proc
chmod 755 /
mkdir -p /sys /dev /run /tmp /var /root
ln -s usr/bin usr/sbin usr/lib usr/lib64 /
ln -s /run /tmp /var/
mount -t sysfs sysfs /sys
mount -t cgroup2 cgroup2 /sys/fs/cgroup
mount -t devtmpfs devtmpfs /dev
mkdir /dev/pts /dev/shm
mount -t devpts devpts /dev/pts
mount -t tmpfs tmpfs /dev/shm
mount -t tmpfs tmpfs /tmp
mount -t tmpfs -o mode=755 tmpfs /run
ln -s /proc/self/fd /dev/fd
ln -s fd/0 /dev/stdin
ln -s fd/1 /dev/stdout
ln -s fd/2 /dev/stderr
hostname guest
ulimit -l unlimited
# Each Soft-RoCE QP maps two queues, so the default stops a process near 32,000 QPs.
echo 1000000 >/proc/sys/vm/max_map_count

# The host's modprobe would search the host's modules, slowly and in vain.
echo >/proc/sys/kernel/modprobe
while read -r module; do
  case $module in
    */dummy.ko) insmod "/harness/$module" numdummies=0 ;;
    *) insmod "/harness/$module" ;;
  esac
done </harness/boot-modules
ip link set lo up

while read -r tag options folder; do
  mkdir -p "$folder"
  mount -t 9p -o "trans=virtio,version=9p2000.L,msize=512000,$options" "$tag" "$folder"
done </harness/mounts

# SQLite, which Deno's cache uses, cannot share a file over 9p.
cp -r /harness/control/deno "$DENO_DIR"
chmod -R a+rwX "$DENO_DIR"

# The host follows these two files. Behind pipes, a write to /dev/stdout cannot truncate them.
mkfifo -m 666 /run/stdout /run/stderr
cat /run/stdout >>/harness/control/stdout &
relays=$!
cat /run/stderr >>/harness/control/stderr &
relays="$relays $!"

set +e
setsid /usr/bin/bash /harness/job </dev/null >/run/stdout 2>/run/stderr &
job=$!
wait $job
echo $? >/harness/control/status

# Let the output drain, though not for ever: a daemon may hold the pipes open.
kill -KILL -$job 2>/dev/null
(sleep 3 && poweroff -f) &
wait $relays
poweroff -f
