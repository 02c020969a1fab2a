"""The empirical wavelet transform, and features of signals."""
