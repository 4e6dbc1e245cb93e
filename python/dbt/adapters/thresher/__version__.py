"""Where dbt looks for an adapter's version."""

from thresher import __version__

version = __version__
