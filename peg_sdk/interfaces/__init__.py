"""What plugins implement. All quantities are SI: metres, radians, seconds, newtons."""
