"""Exact id, depth and normal maps, and picks that are confirmed analytically."""

from importlib.metadata import version

from ._answers import Audit, Clash, Feature, Hit, Maps, Nearest
from ._truepick import Camera, DeviceError, Picker, Scene

__all__ = ["Audit", "Camera", "Clash", "DeviceError", "Feature", "Hit", "Maps", "Nearest", "Picker", "Scene"]
__version__: str = version("truepick")
