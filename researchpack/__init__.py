"""Web research for agents.

async with researchpack.connect() as pack:
    print(await pack.raw_web_search(["anyio task groups"]))
"""

__version__ = "0.1.0"


def __getattr__(name: str) -> object:
    """The names in `__init__.pyi` load on first use, so `--help` and workers start at once."""
    import lazy_loader

    load, _, names = lazy_loader.attach_stub(__name__, __file__)
    return names if name == "__all__" else load(name)


def __dir__() -> object:
    return __getattr__("__all__")
