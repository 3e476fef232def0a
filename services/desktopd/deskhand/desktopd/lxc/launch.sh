# Runs as the host's root, in a mount namespace that ends with the container. Whatever it mounts
# or makes lies there or on a disk that has no name, so no crash can leave any of it behind.
set -eu
rootfs=$1 home=$2 disk=$3 config=$4 owner=$5
shift 5

# Opened first, since the mounts below may hide them.
exec {lower}<"$rootfs" {kept}<"$home"
mount -t tmpfs -o mode=755,size=1m container /run
# desktopd has put us in a control group. Seeing none, LXC makes none of its own, which a kill would leave.
mount -t tmpfs -o ro,size=4k none /sys/fs/cgroup

mkdir -p /run/container/{disk,lower,home,root,bin}
cd /run/container
mount --no-canonicalize --bind "/proc/$$/fd/$lower" lower
mount --no-canonicalize --bind "/proc/$$/fd/$kept" home
mkfs.ext4 -q -F -m 0 -O ^has_journal,^resize_inode,sparse_super2 -E nodiscard,num_backup_sb=0 "/proc/$$/fd/$disk"
mount --no-canonicalize -t ext4 -o loop,nobarrier,noinit_itable,discard "/proc/$$/fd/$disk" disk
exec {lower}<&- {kept}<&- {disk}<&-
install -d -o "$owner" -g "$owner" disk/upper disk/work
mount -t overlay -o nodev,lowerdir=lower,upperdir=disk/upper,workdir=disk/work container root
printf '%s\n' "$config" >config

# Root writes the id map itself. With newuidmap on its PATH, LXC would want entries in /etc/subuid.
exec env -i PATH="$PWD/bin" "$(command -v lxc-start)" --foreground --lxcpath "$PWD" \
  --name "deskhand-$(</proc/sys/kernel/random/uuid)" --rcfile config -- "$@"
