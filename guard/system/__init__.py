"""All that differs between operating systems. No other module asks which one it is on.

`posix` and `windows` define the same names, and `posix` documents them.
"""

import sys

if sys.platform == "win32":
    from guard.system.windows import *  # noqa: F403
else:
    from guard.system.posix import *  # noqa: F403
