#include "io_probes/mpi/reduce/team.h"

#include "base/file.h"
#include "joblog/darshan/trailer.h"
#include "joblog/write/log_file.h"

#include <errno.h>
#include <fcntl.h>
#include <isa-l/crc.h>
#include <stdlib.h>
#include <unistd.h>

/* Open MPI refuses longer keys, and would tell the program's error handler. */
enum { LONGEST_HINT_KEY = 35, LONGEST_HINT_VALUE = 255 };

struct layout {
    const struct buffer *pieces[JOB_PARTS];
    int64_t sizes[JOB_PARTS];   /* of the whole parts */
    int64_t offsets[JOB_PARTS]; /* of this rank's pieces: at first within their parts */
    int64_t end;                /* of the last part */
    int64_t checksum;           /* of the trailer */
};

/* A CRC-32 is a polynomial with its highest bit as the constant term. These are x to the power of
 * 0 and 8, and the generator without its highest term. */
#define CRC_ONE 0x80000000U
#define CRC_BYTE (CRC_ONE >> 8)
#define CRC_GENERATOR 0xedb88320U

static uint32_t crc_multiply(uint32_t a, uint32_t b)
{
    uint32_t product = 0;

    for (; a; a <<= 1) {
        if (a & CRC_ONE)
            product ^= b;
        b = b >> 1 ^ (b & 1 ? CRC_GENERATOR : 0);
    }
    return product;
}

/* A CRC is linear: each rank shifts its own past the bytes that follow, and all are XORed. */
static void add_up_checksum(struct team *team, struct layout *layout)
{
    const struct buffer *piece = layout->pieces[JOB_PART_TRAILER];
    int64_t after =
        layout->sizes[JOB_PART_TRAILER] - layout->offsets[JOB_PART_TRAILER] - (int64_t)piece->size;
    uint32_t own = crc32_gzip_refl(0, (const uint8_t *)piece->bytes, piece->size);

    for (uint32_t shift = CRC_BYTE; after > 0; after /= 2, shift = crc_multiply(shift, shift))
        if (after % 2)
            own = crc_multiply(own, shift);

    layout->checksum = own;
    team_combine(team, team->mpi->bit_xor, &layout->checksum, 1);
}

static void measure(struct team *team, struct layout *layout)
{
    const struct mpi *mpi = team->mpi;

    for (unsigned part = 0; part < JOB_PARTS; part++) {
        layout->sizes[part] = (int64_t)layout->pieces[part]->size;
        if (layout->sizes[part] > INT_MAX)
            team_fail(team, EFBIG);
    }

    team_check(team, mpi->Scan(layout->sizes, layout->offsets, JOB_PARTS, mpi->int64, mpi->sum,
                               team->comm));
    for (unsigned part = 0; part < JOB_PARTS; part++)
        layout->offsets[part] -= layout->sizes[part];
    team_combine(team, mpi->sum, layout->sizes, JOB_PARTS);
    add_up_checksum(team, layout);
}

static void place_after(struct layout *layout, int64_t head_size)
{
    layout->end = head_size;
    for (unsigned part = 0; part < JOB_PARTS; part++) {
        layout->offsets[part] += layout->end;
        layout->end += layout->sizes[part];
    }
}

static int write_at(int fd, const struct buffer *bytes, int64_t offset)
{
    if (bytes->failed)
        return ENOMEM;
    return lseek(fd, offset, SEEK_SET) < 0 ? errno : file_write_all(fd, bytes->bytes, bytes->size);
}

/* The footer comes first, so that a size limit is an error here and not a signal inside MPI. */
static int write_ends(int fd, const struct layout *layout, const struct buffer *head)
{
    const struct trailer_footer footer = {.length = (uint64_t)layout->sizes[JOB_PART_TRAILER],
                                          .checksum = (uint32_t)layout->checksum,
                                          .version = TRAILER_VERSION};
    struct buffer bytes = {0};

    trailer_footer_encode(&footer, &bytes);

    int error = write_at(fd, &bytes, layout->end);

    buffer_free(&bytes);
    return error ? error : write_at(fd, head, 0);
}

static mpi_handle parse_hints(const struct mpi *mpi, const char *text)
{
    char *copy = strdup(text);
    mpi_handle info = 0;

    mpi->Info_create(&info);
    for (char *rest = copy, *key; (key = strsep(&rest, ";"));) {
        char *value = strchr(key, '=');

        if (!value || value == key || !value[1])
            continue;

        *value++ = '\0';
        if (strlen(key) <= LONGEST_HINT_KEY && strlen(value) <= LONGEST_HINT_VALUE)
            mpi->Info_set(info, key, value);
    }
    free(copy);
    return info;
}

static void write_collectively(struct team *team, const struct layout *layout, const char *path)
{
    const struct mpi *mpi = team->mpi;
    mpi_handle hints = parse_hints(mpi, team->job->settings->mpi_log_hints);
    mpi_handle file = 0;

    team_check(team, mpi->File_open(team->comm, path, mpi->write_only, hints, &file));
    mpi->Info_free(&hints);
    if (!team_agrees(team))
        return;

    /* Open MPI's aggregators fill the gaps between their stripes by reading and writing back, with
     * no lock, and so wipe out each other's bytes. */
    __typeof__(mpi->File_write_at) write_piece =
        mpi->is_of_mpich_family ? mpi->File_write_at_all : mpi->File_write_at;

    for (unsigned part = 0; part < JOB_PARTS; part++)
        if (layout->sizes[part])
            team_check(team,
                       write_piece(file, layout->offsets[part], layout->pieces[part]->bytes,
                                   (int)layout->pieces[part]->size, mpi->byte, mpi->no_status));
    team_check(team, mpi->File_sync(file));
    team_check(team, mpi->File_close(&file));
}

static void write_separately(struct team *team, const struct layout *layout, const char *path)
{
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    int error = fd < 0 ? errno : 0;

    for (unsigned part = 0; part < JOB_PARTS && !error; part++)
        error = write_at(fd, layout->pieces[part], layout->offsets[part]);
    team_fail(team, fd < 0 ? error : log_file_close(fd, error));
}

/* MPI-IO takes what stands before a colon for a file system, and some builds have no MPI-IO. */
static void write_pieces(struct team *team, const struct layout *layout, const char *path)
{
    const struct mpi *mpi = team->mpi;
    mpi_handle programs_handler = 0;

    if (!strchr(path, ':')) {
        mpi->File_get_errhandler(mpi->no_file, &programs_handler);
        mpi->File_set_errhandler(mpi->no_file, mpi->errors_return);
        write_collectively(team, layout, path);
        if (programs_handler)
            mpi->File_set_errhandler(mpi->no_file, programs_handler);
        if (team_agrees(team))
            return;
    }

    team->error = 0;
    write_separately(team, layout, path);
}

/* Rank 0's part. Gives the size of the head. */
static int64_t begin_file(struct team *team, struct job_writer *writer,
                          const struct job_facts *facts, struct layout *layout,
                          struct log_file *file)
{
    struct buffer head = {0};
    int fd = log_file_begin(file, facts, team->job->settings->log_dir);

    job_writer_head(writer, facts, (const uint64_t *)layout->sizes, &head);

    int64_t head_size = (int64_t)head.size;

    place_after(layout, head_size);
    team_fail(team, fd < 0 ? -fd : write_ends(fd, layout, &head));
    if (fd >= 0 && close(fd) != 0)
        team_fail(team, errno);

    buffer_free(&head);
    return head_size;
}

/* Other ranks, and later readers, may be in another directory. */
static void set_path(struct buffer *path, const char *name)
{
    char *absolute = realpath(name, NULL);

    path->size = 0;
    buffer_add_text(path, absolute ? absolute : name);
    free(absolute);
}

bool joint_log_write(struct team *team, struct job_writer *writer, const struct job_facts *facts,
                     struct buffer *path)
{
    bool is_first = team->job->rank == 0;
    struct layout layout = {0};
    struct log_file file;
    int64_t head_size = 0;

    if (!writer || !job_writer_finish(writer, facts->end_unix_ns, layout.pieces))
        team_fail(team, ENOMEM);
    if (!team_agrees(team) || !writer)
        return false;

    measure(team, &layout);
    if (is_first) {
        head_size = begin_file(team, writer, facts, &layout, &file);
        set_path(path, file.partial);
    }
    team_combine(team, team->mpi->max, &head_size, 1);
    if (!is_first)
        place_after(&layout, head_size);

    if (team_broadcast(team, path, 0))
        write_pieces(team, &layout, buffer_text(path));
    team_agrees(team);

    if (is_first) {
        char name[PATH_MAX] = "";

        team_fail(team, log_file_end(&file, team->error, name, sizeof name));
        set_path(path, name);
    }
    return team_broadcast(team, path, 0);
}
