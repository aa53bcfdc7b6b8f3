#!/bin/sh
# dd opens its files, moves them to descriptors 0 and 1, and copies in blocks.
# expect: POSIX in POSIX_READS 101 POSIX_BYTES_READ 409600
# expect: POSIX out POSIX_WRITES 100 POSIX_BYTES_WRITTEN 409600
# input: in 409600
# size: out 409600
exec dd if=in of=out bs=4096 status=none
