#include "io_probes/files/mount.h"

#include "base/filesystems.h"
#include "base/syscall.h"
#include "stats/schema/process.h"
#include "stats/shard.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/sysmacros.h>

enum { STATE_MOUNT, STATE_BLOCK_SIZE, STATE_TYPE };
enum { USUAL_BLOCK_SIZE = 4096, USUAL_LUSTRE_STRIPE = 1 << 20 };

static PER_PROCESS struct stats_kind mounts = {.cls = &mount_class};
static PER_PROCESS struct stats_kind filesystems = {.cls = &filesystem_class};

/* The f_type of statfs(2). */
static const struct {
    uint32_t magic;
    char name[12];
} types[] = {
    {0x0000ef53, "ext4"},     {0x58465342, "xfs"},       {0x9123683e, "btrfs"},
    {0x01021994, "tmpfs"},    {0x794c7630, "overlay"},   {0x00006969, "nfs"},
    {LUSTRE_MAGIC, "lustre"}, {GPFS_MAGIC, "gpfs"},      {BEEGFS_MAGIC, "beegfs"},
    {0x00c36400, "ceph"},     {0xaad7aaea, "panfs"},     {0x65735546, "fuse"},
    {0x2fc12fc1, "zfs"},      {0xf2f52010, "f2fs"},      {0x73717368, "squashfs"},
    {0xff534d42, "cifs"},     {0xfe534d42, "smb3"},      {0x01021997, "9p"},
    {0x858458f6, "ramfs"},    {0x958458f6, "hugetlbfs"}, {0x00004d44, "vfat"},
    {0x2011bab0, "exfat"},    {0x5346544e, "ntfs"},      {0x00009660, "iso9660"},
    {0x6b414653, "afs"},      {0x5346414f, "afs"},       {0x20030528, "pvfs2"},
    {0x18031977, "wekafs"},   {0x01161970, "gfs2"},      {0x7461636f, "ocfs2"},
    {0xe0f5e1e2, "erofs"},    {0xca451a4e, "bcachefs"},  {0x00009fa0, "proc"},
    {0x62656572, "sysfs"},
};

static const char *type_name(uint32_t magic)
{
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (types[i].magic == magic)
            return types[i].name;
    return "unknown";
}

static bool inspect_without_statx(struct place place, struct inode_facts *facts)
{
    struct stat status = {0};

    if (SYSCALL(newfstatat, place.at, place.name, &status, AT_EMPTY_PATH) < 0)
        return false;

    *facts = (struct inode_facts){status.st_mode & S_IFMT, status.st_dev};
    return true;
}

/* STATX_MNT_ID and the place of stx_mnt_id, which older headers lack. */
enum { WANTS_MOUNT_ID = 0x1000, MOUNT_ID_AT = 0x90 };

bool inode_inspect(int directory, const char *path, struct inode_facts *facts)
{
    struct statx status = {0};
    struct place place = subject_place(directory, path);
    long result = SYSCALL(statx, place.at, place.name, AT_EMPTY_PATH | AT_STATX_DONT_SYNC,
                          STATX_TYPE | WANTS_MOUNT_ID, &status);

    if (result == -ENOSYS || result == -EPERM)
        return inspect_without_statx(place, facts);

    facts->type = status.stx_mode & S_IFMT;
    facts->mount = makedev(status.stx_dev_major, status.stx_dev_minor);
    if (status.stx_mask & WANTS_MOUNT_ID)
        memcpy(&facts->mount, (const char *)&status + MOUNT_ID_AT, sizeof facts->mount);
    return result == 0;
}

struct stats_node *mount_find(uint64_t mount)
{
    for (spool_ref ref = FOLLOW(stats_root()->first_child); ref;) {
        struct stats_node *node = spool_at(ref);

        if (node->cls == LOAD(mounts.ref) && LOAD(node->state[STATE_MOUNT]) == mount)
            return node;
        ref = FOLLOW(node->next);
    }
    return NULL;
}

static uint64_t mounts_so_far(void)
{
    for (spool_ref ref = FOLLOW(stats_root()->first_child); ref && mounts_are_met();) {
        const struct stats_node *node = spool_at(ref);

        if (node->cls == LOAD(mounts.ref))
            return node->state[MOUNT_STATE_NUMBER] + 1;
        ref = FOLLOW(node->next);
    }
    return 0;
}

/* Cuts components off `text` while what remains is on the same mount. */
static void climb_to_mount_point(char *text, uint64_t mount)
{
    while (text[1]) {
        char *slash = strrchr(text, '/');
        char *cut = slash == text ? slash + 1 : slash;
        char was = *cut;
        struct inode_facts above;

        *cut = '\0';
        if (inode_inspect(AT_FDCWD, text, &above) && above.mount != mount) {
            *cut = was;
            return;
        }
    }
}

static uint64_t block_size_of(const struct statfs *filesystem)
{
    if (filesystem->f_type == LUSTRE_MAGIC)
        return USUAL_LUSTRE_STRIPE;
    return filesystem->f_bsize > 0 ? (uint64_t)filesystem->f_bsize : USUAL_BLOCK_SIZE;
}

struct stats_node *mount_add(struct stats_lane *lane, uint64_t mount, struct path path)
{
    char *point = memmove(path_scratch(lane)->joined, path.text, path.length + 1);
    struct statfs filesystem = {0};
    struct stats_update update;

    climb_to_mount_point(point, mount);
    SYSCALL(statfs, subject_place(AT_FDCWD, point).name, &filesystem);

    const char *type = type_name((uint32_t)filesystem.f_type);
    uint64_t state[4] = {[STATE_MOUNT] = mount,
                         [STATE_BLOCK_SIZE] = block_size_of(&filesystem),
                         [STATE_TYPE] = (uint64_t)filesystem.f_type};

    spool_lock();
    state[MOUNT_STATE_NUMBER] = mounts_so_far();

    struct stats_node *node =
        stats_node_find_or_add(lane, &mounts, stats_root(), point, strlen(point), state);

    /* It borrows no shard, since the lane may be in the middle of a record's update. */
    struct stats_shard *shard =
        node && !FOLLOW(node->shards) ? stats_shard_find_or_add(lane, node) : NULL;

    if (shard) {
        stats_update_use(&update, lane, node, shard);
        stats_set(&update, MOUNT_BLOCK_SIZE_AT, state[STATE_BLOCK_SIZE]);
        stats_node_add(lane, &filesystems, node, type, strlen(type), NULL);
    }

    /* The mount point may be known from another mount that was there. */
    if (node)
        STORE(node->state[STATE_MOUNT], mount);
    spool_unlock();
    return node;
}

bool mounts_are_met(void)
{
    return LOAD(mounts.ref);
}

bool mount_is_lustre(const struct stats_node *mount)
{
    return mount->state[STATE_TYPE] == LUSTRE_MAGIC;
}

bool mount_is_local(const struct stats_node *mount)
{
    return filesystem_is_local((long)mount->state[STATE_TYPE]);
}

uint64_t mount_block_size(const struct stats_node *mount)
{
    return mount->state[STATE_BLOCK_SIZE];
}
