"""A learned policy that carries an object by blending clips. The only user of MuJoCo."""
