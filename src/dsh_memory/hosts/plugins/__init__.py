"""This package has what is common to the hosts that are hooked up by one file of ours."""

MARK = "Written by `dsh-memory setup`"  # A file without these words is somebody else's.
