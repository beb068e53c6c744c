"""ATI force and torque sensors: `peg_ati.net` for the Net F/T, `peg_ati.digital` for RS-485."""
