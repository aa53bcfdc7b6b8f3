#!/bin/sh
# cp copies a file; coreutils 9 does it with copy_file_range.
# Needs a scratch file system without reflinks, where the bytes really move.
# expect: POSIX in POSIX_BYTES_READ 300000
# expect: POSIX out POSIX_BYTES_WRITTEN 300000
# input: in 300000
# size: out 300000
exec cp in out
