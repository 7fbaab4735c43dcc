"""A table as tab-separated values."""

from . import csv


class Writer(csv.Writer):
    delimiter = "\t"
