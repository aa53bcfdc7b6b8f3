/* Runs the scene that its argument names. */
#include "arrays.h"

static void write_selection(hid_t dataset, hid_t space)
{
    OK(H5Dwrite(dataset, H5T_NATIVE_INT, room_for(space), space, PLAIN, buf));
}

/* Its elements are ints in memory and doubles in the file. */
static void selections(hid_t file)
{
    hid_t space = H5Screate_simple(2, SIZES(10, 20), SIZES(H5S_UNLIMITED, 20));
    hid_t list = H5Pcreate(H5P_DATASET_CREATE);

    OK(H5Pset_chunk(list, 2, SIZES(2, 5)));

    hid_t grid = H5Dcreate2(file, "grid", H5T_IEEE_F64LE, space, PLAIN, list, PLAIN);

    OK(H5Sselect_hyperslab(space, H5S_SELECT_SET, SIZES(0, 0), SIZES(2, 4), SIZES(3, 5), NULL));
    for (int i = 0; i < 3; i++)
        write_selection(grid, space);
    OK(H5Sselect_hyperslab(space, H5S_SELECT_OR, SIZES(9, 1), NULL, SIZES(1, 2), NULL));
    write_selection(grid, space);
    OK(H5Sselect_elements(space, H5S_SELECT_SET, 2, SIZES(1, 1, 7, 7)));
    write_selection(grid, space);
    OK(H5Sselect_none(space));
    write_selection(grid, space);

    OK(H5Dset_extent(grid, SIZES(30, 20)));
    read_all(grid);
    OK(H5Dflush(grid));
    OK(H5Fflush(grid, H5F_SCOPE_LOCAL));

    space = H5Screate_simple(7, SIZES(2, 2, 3, 4, 5, 6, 7), NULL);
    OK(H5Sselect_hyperslab(space, H5S_SELECT_SET, SIZES(0, 0, 0, 0, 0, 0, 0), NULL,
                           SIZES(1, 1, 2, 3, 4, 5, 6), NULL));
    write_selection(H5Dcreate2(file, "deep", H5T_STD_I8LE, space, PLAIN, PLAIN, PLAIN), space);

    hid_t raw = H5Dcreate2(file, "raw", H5T_STD_I8LE, H5Dget_space(grid), PLAIN, list, PLAIN);
    uint32_t filters;

    OK(H5Dwrite_chunk(raw, PLAIN, 0, SIZES(0, 0), 10, buf));
#if H5_VERS_MAJOR >= 2
    size_t room = 0;

    OK(H5Dread_chunk(raw, PLAIN, SIZES(0, 0), &filters, NULL, &room));
    OK(H5Dread_chunk(raw, PLAIN, SIZES(0, 0), &filters, buf, &room));
#else
    OK(H5Dread_chunk(raw, PLAIN, SIZES(0, 0), &filters, buf));
#endif
}

static void read_and_close(hid_t dataset, herr_t (*close_it)(hid_t))
{
    read_all(dataset);
    OK(close_it(dataset));
}

static void names(hid_t file)
{
    hid_t group = H5Gcreate2(file, "group", PLAIN, PLAIN, PLAIN);
    hid_t other = new_file("other.h5");
    hobj_ref_t reference;

    OK(H5Dclose(new_ints(other, "far", 5)));
    OK(H5Fclose(other));
    OK(H5Lcreate_external("other.h5", "far", file, "outside", PLAIN, PLAIN));
    read_and_close(H5Dopen2(file, "outside", PLAIN), H5Dclose);

    CHECK(mkdir("elsewhere", 0700) == 0 && chdir("elsewhere") == 0);
    OK(H5Dclose(new_ints(group, "d", 10)));
    OK(H5Lcreate_soft("/group/d", file, "soft", PLAIN, PLAIN));
    OK(H5Lcreate_hard(group, "d", file, "hard", PLAIN, PLAIN));
    OK(H5Rcreate(&reference, file, "group/d", H5R_OBJECT, -1));

    read_and_close(H5Dopen2(group, "/group/d", PLAIN), H5Dclose);
    read_and_close(H5Dopen1(file, "./group//d"), H5Oclose);
    read_and_close(H5Oopen(file, "soft", PLAIN), H5Idec_ref);
    read_and_close(H5Oopen(file, "hard", PLAIN), H5Oclose);
    read_and_close(H5Oopen_by_idx(group, ".", H5_INDEX_NAME, H5_ITER_INC, 0, PLAIN), H5Dclose);
    read_and_close(H5Rdereference2(file, PLAIN, H5R_OBJECT, &reference), H5Dclose);

    hid_t late = H5Dcreate_anon(file, H5T_STD_I32LE, H5Screate(H5S_SCALAR), PLAIN, PLAIN);

    OK(H5Olink(late, group, "late", PLAIN, PLAIN));
    OK(H5Iinc_ref(late));
    OK(H5Dclose(late));
    read_and_close(late, H5Idec_ref);

    /* This one takes the address of the first. */
    OK(H5Ldelete(file, "hard", PLAIN));
    OK(H5Ldelete(group, "d", PLAIN));
    OK(H5Dclose(new_ints(group, "heir", 10)));
    read_and_close(H5Dopen2(group, "heir", PLAIN), H5Dclose);
}

static herr_t say_so(hid_t stack, void *data)
{
    printf("printer %s with %zd errors\n", (const char *)data, H5Eget_num(stack));
    return 0;
}

static herr_t say_so_the_old_way(void *data)
{
    return say_so(H5E_DEFAULT, data);
}

/* It succeeds, but leaves an error behind. */
static size_t grumble(unsigned flags, size_t count, const unsigned *values, size_t bytes,
                      size_t *room, void **data) /* NOLINT(readability-non-const-parameter) */
{
    (void)flags, (void)count, (void)values, (void)room, (void)data;
    H5Epush2(H5E_DEFAULT, "here", "grumble", 1, H5E_ERR_CLS, H5E_PLINE, H5E_CALLBACK, "a grumble");
    return bytes;
}

static void fail_and_succeed(hid_t file, const char *name)
{
    hid_t list = H5Pcreate(H5P_DATASET_CREATE);
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);

    OK(H5Pset_chunk(list, 1, SIZES(4)));
    OK(H5Pset_filter(list, 300, 0, 0, NULL));

    hid_t dataset = H5Dcreate2(file, name, H5T_STD_I32LE, H5Screate_simple(1, SIZES(4), NULL),
                               PLAIN, list, PLAIN);

    write_all(dataset);
    OK(H5Dflush(dataset));
    printf("%zd errors after a flush\n", H5Eget_num(H5E_DEFAULT));
    CHECK(H5Dopen2(file, "missing", PLAIN) < 0);
    printf("%zd errors after a failed open\n", H5Eget_num(H5E_DEFAULT));
    CHECK(H5Dread(dataset, H5T_NATIVE_INT, H5S_ALL, file, PLAIN, buf) < 0);
    printf("%zd errors after a failed read\n", H5Eget_num(H5E_DEFAULT));
    OK(H5Fclose(H5Fcreate("second.h5", H5F_ACC_TRUNC, PLAIN, access)));
    printf("%zd errors after a close\n", H5Eget_num(H5E_DEFAULT));
}

static void errors(hid_t file)
{
    OK(H5Zregister(&(H5Z_class2_t){H5Z_CLASS_T_VERS, 300, 1, 1, "grumble", NULL, NULL, grumble}));
    fail_and_succeed(file, "default");
    OK(H5Eset_auto2(H5E_DEFAULT, say_so, "new"));
    fail_and_succeed(file, "new");
    OK(H5Eset_auto1(say_so_the_old_way, "old"));
    fail_and_succeed(file, "old");
}

static void forks(hid_t file)
{
    hid_t dataset = new_ints(file, "d", 10);

    write_all(dataset);
    OK(H5Fflush(file, H5F_SCOPE_GLOBAL));

    pid_t child = fork();

    read_all(dataset);
    if (child == 0)
        _exit(0);
    CHECK(reap(child) == 0);
}

static void later_forms(hid_t file)
{
#if H5_VERSION_GE(1, 14, 0)
    hid_t space = H5Screate_simple(1, SIZES(10), NULL);
    hid_t events = H5EScreate();
    hid_t both[] = {H5Dcreate_async(file, "a", H5T_STD_I32LE, space, PLAIN, PLAIN, PLAIN, events),
                    new_ints(file, "b", 20)};
    hid_t types[] = {H5T_NATIVE_INT, H5T_NATIVE_INT};
    hid_t all[] = {H5S_ALL, H5S_ALL};

    OK(H5Dwrite_multi(2, both, types, all, all, PLAIN, (const void *[]){buf, buf}));
    OK(H5Dread_multi_async(2, both, types, all, all, PLAIN, ((void *[]){buf, buf}), events));
    OK(H5Dwrite_async(both[0], H5T_NATIVE_INT, H5S_BLOCK, H5S_ALL, PLAIN, buf, events));
    OK(H5Dclose_async(both[0], events));
    OK(H5Fflush_async(file, H5F_SCOPE_LOCAL, events));
    OK(H5Fclose_async(H5Fopen_async("data.h5", H5F_ACC_RDWR, PLAIN, events), events));
#else
    (void)file;
    exit(77);
#endif
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        void (*play)(hid_t file);
    } scenes[] = {{"selections", selections},
                  {"names", names},
                  {"errors", errors},
                  {"forks", forks},
                  {"later-forms", later_forms}};
    hid_t file = new_file("data.h5");

    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++)
        if (count == 2 && strcmp(words[1], scenes[i].name) == 0)
            scenes[i].play(file);
    OK(H5Fclose(file));
}
