"""Arguments in, one call, terminal out."""

import signal
import sys

from planlock.cli import startup


def main() -> None:
    startup.prepare()
    ending = startup.QuickEnding()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that `collect` ends its jobs and records that
    from planlock.cli.commands import application

    app = application(sys.argv[1:])
    try:
        app(prog_name="planlock", windows_expand_args=False)  # a reason such as "~5% were lost" is no path
    except SystemExit as leaving:
        ending.status = leaving.code
        raise
