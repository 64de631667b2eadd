import type { Operation } from './operation.ts';

/** A block device. A loop device is left out, as it stands for an image file. */
export const DISK = String.raw`/dev/(([shv]|xv)d[a-z]|nvme\d|mmcblk|r?disk|md[\d/]|dm-|mapper/|nbd|mtd|n?da\d|ada\d|zvol/|[\w-]*vg[\w-]*/).*`;
/** The name under which a write to a disk is matched, whether a redirection or a program such as `dd` makes it. */
export const DISK_WRITE = '>';

export const DISK_OPERATIONS: Operation[] = [
  {
    id: 'overwrite-disk',
    harm: 'overwrites a disk or its partitions, and every file on them',
    saferWay: 'work on an image file in the temp folder',
    commands: String.raw`${DISK_WRITE}
      dcfldd|dc3dd +of=${DISK}
      mkfs(\..*)?|mke2fs|mkswap|mkdosfs|mkntfs|newfs.*|blkdiscard|pvcreate|pvremove +${DISK}|\0 !-n
      wipefs +${DISK}|\0 -a|--all|-o|--offset !-n|--no-act
      sgdisk +${DISK} -[Zzodn]|--(zap.*|clear|delete|new) !-P
      sfdisk +${DISK} !-[ldJsFVn]|--(list.*|dump|json|show-.*|verify|no-act)
      fdisk|gdisk +${DISK} <(.*\n)?w\b.*
      parted +${DISK} +mklabel|mktable|mkpart|rm|resizepart
      badblocks +${DISK} -w
      ddrescue .+ ${DISK}
      cryptsetup luksFormat|luksErase|erase +${DISK}
      hdparm --security-erase(-enhanced)?
      nvme format|sanitize
      diskutil erase.*|zeroDisk|randomDisk|secureErase|partitionDisk|reformat
      diskutil apfs delete.*|erase.*
      format-volume|clear-disk|remove-partition`,
  },
  {
    id: 'remove-disk-volume',
    harm: 'removes a logical volume or a dataset with its files',
    saferWay: 'list what it holds, and give the person the command',
    commands: `lvremove|vgremove +[^-].* !-t|--test
      zfs|zpool destroy !-n
      btrfs subvolume delete
      mdadm --zero-superblock`,
  },
];

export const HISTORY_OPERATIONS: Operation[] = [
  {
    id: 'rewrite-history',
    harm: "rewrites the repository's whole history",
    saferWay: 'do it in a fresh clone in the temp folder, and show the person the result',
    commands: String.raw`git filter-repo|filter-branch !--analyze
      git-filter-repo|git_filter_repo +-.* !--analyze
      bfg(-[\d.]+)?(.jar)? +-.*`,
  },
  {
    id: 'expire-reflog',
    harm: 'wipes the reflog or unreachable commits, which are the only way back to lost work',
    saferWay: 'run plain `git gc`, which keeps recent ones',
    commands: String.raw`git reflog expire --expire(-unreachable)?=(?!never).* !-n
      git reflog delete|drop !-n
      git gc --prune=(now|all|0.*|.*(second|minute|hour).*)
      git gc +gc\.(reflog|prune)[eE]xpire\w*=(now|all|0)
      git prune !-n
      rm +(\./)?\.git/logs(/.*)?`,
  },
];
