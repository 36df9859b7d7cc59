import sys

import django

django.setup()

from benchmarks.data.ours import load  # noqa: E402 - its models need Django

load(int(sys.argv[1]))
