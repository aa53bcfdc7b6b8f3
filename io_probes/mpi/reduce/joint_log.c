#include "io_probes/mpi/reduce/team.h"

#include "base/file.h"
#include "joblog/darshan/trailer.h"
#include "joblog/write/log_file.h"

#include <errno.h>
#include <fcntl.h>
#include <isa-l/crc.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Open MPI refuses longer keys, and would tell the program's error handler. */
enum { LONGEST_HINT_KEY = 35, LONGEST_HINT_VALUE = 255 };

/* Up to this size, sending a log to rank 0 takes less than opening it on every rank. */
enum { LARGEST_GATHERED = 1 << 20 };

struct layout {
    const struct buffer *pieces[JOB_PARTS];
    int64_t sizes[JOB_PARTS];   /* of the whole parts */
    int64_t offsets[JOB_PARTS]; /* of this rank's pieces: at first within their parts */
    int64_t end;                /* of the last part */
    int64_t checksum;           /* of the trailer */
};

/* A log until it has its name. Only rank 0 uses the writer, the facts and the file. */
struct draft {
    struct job_writer *writer;
    const struct job_facts *facts;
    struct layout layout;
    struct log_file file;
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

static uint32_t checksum_of(const struct buffer *piece)
{
    return crc32_gzip_refl(0, (const uint8_t *)piece->bytes, piece->size);
}

/* A CRC is linear: each rank shifts its own past the bytes that follow, and all are XORed. */
static void add_up_checksum(struct team *team, struct layout *layout)
{
    const struct buffer *piece = layout->pieces[JOB_PART_TRAILER];
    int64_t after =
        layout->sizes[JOB_PART_TRAILER] - layout->offsets[JOB_PART_TRAILER] - (int64_t)piece->size;
    uint32_t own = checksum_of(piece);

    for (uint32_t shift = CRC_BYTE; after > 0; after /= 2, shift = crc_multiply(shift, shift))
        if (after % 2)
            own = crc_multiply(own, shift);

    layout->checksum = own;
    team_combine(team, team->mpi->bit_xor, &layout->checksum, 1);
}

/* False, on all ranks, if any has failed. Such a one may have no pieces. */
static bool measure(struct team *team, struct layout *layout)
{
    int64_t sums[JOB_PARTS + 1] = {0};

    for (unsigned part = 0; part < JOB_PARTS && layout->pieces[part]; part++) {
        sums[part] = (int64_t)layout->pieces[part]->size;
        if (sums[part] > INT_MAX)
            team_fail(team, EFBIG);
    }
    sums[JOB_PARTS] = team->error != 0;
    team_combine(team, team->mpi->sum, sums, COUNT_OF(sums));

    memcpy(layout->sizes, sums, sizeof layout->sizes);
    return sums[JOB_PARTS] == 0 || team_agrees(team);
}

static void find_offsets(struct team *team, struct layout *layout)
{
    const struct mpi *mpi = team->mpi;
    int64_t own[JOB_PARTS];

    for (unsigned part = 0; part < JOB_PARTS; part++)
        own[part] = (int64_t)layout->pieces[part]->size;
    team_check(team, mpi->Scan(own, layout->offsets, JOB_PARTS, mpi->int64, mpi->sum, team->comm));
    for (unsigned part = 0; part < JOB_PARTS; part++)
        layout->offsets[part] -= own[part];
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
static int64_t begin_file(struct team *team, struct draft *draft)
{
    struct layout *layout = &draft->layout;
    struct buffer head = {0};
    int fd = log_file_begin(&draft->file, draft->facts, team->job->settings->log_dir);

    job_writer_head(draft->writer, draft->facts, (const uint64_t *)layout->sizes, &head);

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

/* Each rank writes its own pieces. */
static void write_together(struct team *team, struct draft *draft, struct buffer *path)
{
    struct layout *layout = &draft->layout;
    int64_t head_size = 0;

    find_offsets(team, layout);
    add_up_checksum(team, layout);
    if (team->job->rank == 0) {
        head_size = begin_file(team, draft);
        set_path(path, draft->file.partial);
    }

    team_combine(team, team->mpi->max, &head_size, 1);
    if (team->job->rank != 0)
        place_after(layout, head_size);
    if (team_broadcast(team, path, 0))
        write_pieces(team, layout, buffer_text(path));
    team_agrees(team);
}

static void pack_parts(void *context, struct buffer *out)
{
    const struct buffer *parts = context;

    for (unsigned part = 0; part < JOB_PARTS; part++) {
        buffer_add_varint(out, parts[part].size);
        buffer_add(out, parts[part].bytes, parts[part].size);
        out->failed |= parts[part].failed;
    }
}

static bool absorb_parts(void *context, struct cursor in)
{
    struct buffer *parts = context;

    for (unsigned part = 0; part < JOB_PARTS; part++) {
        uint64_t size = cursor_varint(&in);
        const void *bytes = cursor_take(&in, size);

        if (bytes && size)
            buffer_add(&parts[part], bytes, size);
    }
    return !in.overrun;
}

/* Rank 0 gets the whole of each part, and writes alone. */
static void write_gathered(struct team *team, struct draft *draft)
{
    struct layout *layout = &draft->layout;
    struct buffer parts[JOB_PARTS] = {0};

    for (unsigned part = 0; part < JOB_PARTS; part++) {
        if (layout->pieces[part]->size)
            buffer_add(&parts[part], layout->pieces[part]->bytes, layout->pieces[part]->size);
        layout->pieces[part] = &parts[part];
    }
    team_gather(team, &(struct gathering){pack_parts, absorb_parts, parts});

    if (team->job->rank == 0) {
        layout->checksum = checksum_of(&parts[JOB_PART_TRAILER]);
        begin_file(team, draft);
        if (!team->error)
            write_separately(team, layout, draft->file.partial);
    }
    for (unsigned part = 0; part < JOB_PARTS; part++)
        buffer_free(&parts[part]);
}

/* Rank 0 names the log or removes it, and tells the others in one step. */
static bool end_file(struct team *team, struct draft *draft, struct buffer *path)
{
    struct {
        int error;
        char path[PATH_MAX];
    } outcome = {0};

    if (team->job->rank == 0) {
        outcome.error = log_file_end(&draft->file, team->error, outcome.path, sizeof outcome.path);
        set_path(path, outcome.path);
        snprintf(outcome.path, sizeof outcome.path, "%s", buffer_text(path));
    }

    team->error = 0;
    team_check(team, team->mpi->Bcast(&outcome, sizeof outcome, team->mpi->byte, 0, team->comm));
    team_fail(team, outcome.error);
    path->size = 0;
    buffer_add_text(path, outcome.path);
    return !team->error;
}

bool joint_log_write(struct team *team, struct job_writer *writer, const struct job_facts *facts,
                     struct buffer *path)
{
    struct draft draft = {.writer = writer, .facts = facts};
    int64_t size = 0;

    if (!writer || !job_writer_finish(writer, facts->end_unix_ns, draft.layout.pieces))
        team_fail(team, ENOMEM);
    if (!measure(team, &draft.layout) || !writer)
        return false;

    for (unsigned part = 0; part < JOB_PARTS; part++)
        size += draft.layout.sizes[part];
    if (size <= LARGEST_GATHERED)
        write_gathered(team, &draft);
    else
        write_together(team, &draft, path);
    return end_file(team, &draft, path);
}
