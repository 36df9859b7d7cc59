"""Settings, one topic a file. docs/configuration.md lists the environment variables."""

from config.settings.admin import *  # noqa: F403
from config.settings.base import *  # noqa: F403
from config.settings.delivery import *  # noqa: F403
from config.settings.drafting import *  # noqa: F403
from config.settings.evals import *  # noqa: F403
from config.settings.identity import *  # noqa: F403
from config.settings.knowledge import *  # noqa: F403
from config.settings.services import *  # noqa: F403
