#!/bin/sh
# A program reads and writes descriptors that the shell opened for it.
# expect: POSIX in POSIX_BYTES_READ 40000
# expect: POSIX out POSIX_WRITES 10 POSIX_BYTES_WRITTEN 40000
# input: in 40000
# size: out 40000
dd bs=4000 status=none <in >out
