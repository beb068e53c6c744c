"""Elite Robots EC arms: `peg_elite.arm` is the driver and `peg_elite.emulator` its emulator."""
