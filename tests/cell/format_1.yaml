format: 1
part: {shape: polygon, points_mm: [[0, 0], [30, 0], [30, 10], [10, 10], [10, 30], [0, 30]], clearance_mm: 0.5, depth_mm: 15}
hole: {position_mm: [500, -100, 200], rpy_deg: [0, -90, 0], uncertainty: {lateral_mm: 1.5}}
arm: {type: mujoco}
force_sensor: {type: mujoco}
safety: {max_force_n: 40}
world: {type: mujoco, delay_ms: 200}
