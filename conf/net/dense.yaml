# Residual dense layers: many times cheaper, and better on a tiny board or none.
kind: dense
