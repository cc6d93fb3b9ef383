# -*- coding: utf-8 -*-
# Python runs this at its start, once it has read the .pth files of editable
# installs. It points them at the workspace, then runs the sitecustomize that it hides.
import os
import sys


def _redirect(workspace, pool, *checkouts):
    def below(path, folder):
        return (path + os.sep).startswith(folder + os.sep)

    def counterpart(path):
        real, roots = os.path.realpath(path), checkouts
        if below(real, pool):
            slot = real[len(pool) + 1:].split(os.sep)[0]
            roots = [os.path.join(pool, slot, os.path.basename(workspace))]
        for root in roots:
            if root == workspace or not below(real, root):
                continue
            rest = real[len(root):]
            homes = [os.path.realpath(home) for home in (sys.prefix, getattr(sys, "base_prefix", sys.prefix))]
            if "site-packages" in rest.split(os.sep) or any(home != root and below(home, root) and below(real, home) for home in homes):
                break
            return workspace + rest
        return path

    def guard(find):
        def find_spec(*args, **kwargs):
            from importlib.util import spec_from_file_location

            spec = find(*args, **kwargs)
            if spec is not None and spec.has_location and counterpart(spec.origin) != spec.origin:
                origin = counterpart(spec.origin)
                return spec_from_file_location(spec.name, origin) if os.path.exists(origin) else None
            if spec is not None and isinstance(spec.submodule_search_locations, list):
                spec.submodule_search_locations = [counterpart(path) for path in spec.submodule_search_locations]
            return spec

        return find_spec

    sys.path[:] = [counterpart(path) for path in sys.path]
    # Some editable installs add a finder instead of a path.
    for finder in sys.meta_path:
        module = getattr(finder, "__module__", "")
        if "editable" in module:
            for each in (finder, getattr(sys.modules.get(module), "_EditableNamespaceFinder", None)):
                if hasattr(each, "find_spec"):
                    each.find_spec = guard(each.find_spec)


def _chain():
    here, me = os.path.dirname(__file__), sys.modules.pop(__name__)
    sys.path[:] = [path for path in sys.path if path != here]
    try:
        import sitecustomize  # noqa: F401
    except ImportError:
        sys.modules[__name__] = me


_redirect(*ARGUMENTS)
_chain()
