#!/bin/sh
# Usage: sort-and-pack.sh FOLDER
# A small job to profile: it makes a table, splits it, sorts the parts and packs the result.
set -eu

cd "$1"
mkdir parts sorted

seq 500000 >table
split --lines 25000 table parts/
for part in parts/*; do
    sort --reverse --output "sorted/${part#parts/}" "$part"
done
tar --create --file sorted.tar sorted
