"""Finds the installed packages that add ops, through the entry point group `opreg.plugins`."""

from importlib.metadata import EntryPoint, entry_points


def installed_plugins() -> list[EntryPoint]:
    """Return their entry points, without running any."""
    try:
        return sorted(entry_points(group="opreg.plugins"), key=lambda plugin: plugin.name)
    except Exception as error:
        # One package with malformed metadata makes the whole search fail.
        _warn(f"cannot search for plugins: {type(error).__name__}: {error}")
        return []


def run_plugin(plugin: EntryPoint) -> str | None:
    """Call the plugin's function, which registers its ops. If it fails, log why and return that."""
    try:
        plugin.load()()
    except (Exception, SystemExit) as error:
        return _warn(f"the plugin {plugin.name} failed to load: {type(error).__name__}: {error}")
    return None


def _warn(problem: str) -> str:
    # Not `warnings`: where those are errors, one broken plugin would break every op.
    import logging

    logging.getLogger("opreg").warning("opreg: %s", problem)
    return problem
