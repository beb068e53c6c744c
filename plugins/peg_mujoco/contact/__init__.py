"""Where the peg touches the block, and with what force.

MuJoCo collides convex hulls by their shallowest overlap, which cannot tell a rim from a wall at
microns of clearance. So the contacts between peg and block are found here, from their true
outlines, and MuJoCo solves for the forces.

Both parts are prisms with a chamfered end. Each has a frame in which its end face is at z = 0 and
its material lies below. One part's `Wire` of vertices and edges is tested against the other's
`Walls`.
"""
