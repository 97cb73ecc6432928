"""The entry point of the `alors` command."""

import sys

_INTERRUPTED = 130  # What a shell reports for a command that Ctrl-C ended.


def main() -> None:
    try:
        from alors import cli  # Ctrl-C may come while this is imported.

        cli.main(prog_name="alors")
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)


if __name__ == "__main__":
    main()
