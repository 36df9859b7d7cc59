"""The `signoff` command: Django's command line, with the database started when it is needed."""

import os
import sys
from contextlib import ExitStack

from django.core.management import execute_from_command_line

from config.home import data_folder
from config.postgres import EmbeddedPostgres, StartError

WITHOUT_DATABASE = {"help", "version", "check", "check_texts", "makemessages", "compilemessages"}


def main() -> None:
    arguments = sys.argv[1:]
    command = arguments[0] if arguments else "help"
    only_asking = command.startswith("-") or not {"-h", "--help"}.isdisjoint(arguments)
    home = data_folder("" if only_asking else command)
    os.environ["SIGNOFF_HOME"] = str(home)
    os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
    try:
        with ExitStack() as stack:
            if not (only_asking or command in WITHOUT_DATABASE or os.environ.get("DATABASE_URL")):
                stack.enter_context(EmbeddedPostgres(home).in_use())
            execute_from_command_line(["signoff", *arguments])
    except StartError as error:
        sys.exit(str(error))
