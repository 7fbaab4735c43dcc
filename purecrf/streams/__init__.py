"""The text formats that the commands read and write. See docs/command-line.md."""
