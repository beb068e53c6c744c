"""MuJoCo twins of the arm, force sensor and camera, and the benchmark that runs on them."""
