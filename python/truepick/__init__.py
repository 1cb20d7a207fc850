"""Exact id, depth and normal maps, and picks that are confirmed analytically."""

from ._truepick import Audit, Camera, DeviceError, Hit, Maps, Picker, Scene

__all__ = ["Audit", "Camera", "DeviceError", "Hit", "Maps", "Picker", "Scene"]
