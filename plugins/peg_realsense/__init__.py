"""The Intel RealSense colour camera: driver and emulator."""
