# Every file's extended attributes are asked for, though none has any.
# cause: attribute-lookups
# site: labels_of
import os
import sys


def labels_of(name):
    try:
        return os.listxattr(name)
    except OSError:
        return []


if sys.argv[1] == "setup":
    for number in range(800):
        open(f"file-{number}", "w").close()
else:
    for name in os.listdir():
        if sys.argv[1] == "slow":
            labels_of(name)
