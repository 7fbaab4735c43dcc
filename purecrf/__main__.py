import sys

from .errors import MissingPartError
from .parts import import_part

if __name__ == "__main__":
    try:
        cli = import_part("cli")
    except MissingPartError as error:
        sys.exit(f"purecrf: {error}")
    sys.exit(cli.main())
