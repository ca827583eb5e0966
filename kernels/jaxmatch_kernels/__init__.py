"""Matching kernels: arrays in, arrays out, one algorithm a module."""
